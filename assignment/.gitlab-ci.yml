# Runs the self-check on each push. This is feedback for you, and not your grade.
self-check:
  image: python:3.13-slim
  timeout: 10 minutes
  script:
    - python -m pip install --quiet -r requirements.txt
    - python -m pytest --junit=junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml
