"""The catalogue of known mistakes: what to tell the student, and how to make each one.

A form edits the text of svm.py. The grader runs every form, and every pair of forms, and names a
mistake when a student's answers equal one of those. Where two fit equally, the earlier one wins.
Messages and hints reach students, so they must not give code away.
"""

from autograder.catalogue import Form, Mistake, before, only, swap

# Choices at a kink that are as right as the reference's. Any mistake may come with them.
EQUALLY_RIGHT = [
    swap("active = (margins > 0)", "active = (margins >= 0)"),
    swap("np.sign(W)", "np.where(W >= 0, 1.0, -1.0)"),
]

TRUE_CLASS = "= -active.sum(axis=1)"
SUMMED = "total = dscores"
L1, L2 = "np.abs(W).sum()", "np.square(W).sum()"
LAST = "{0} & ({0}[..., ::-1].cumsum(-1)[..., ::-1] == 1)"  # of the true entries in each row
ROWS = "np.arange(N), y"


def in_either_branch(text: str, line: str) -> list[Form]:
    """An objective often has a branch for each penalty, and a slip may be in one or in both."""
    conditions = ["", 'if penalty == "l2": ', 'if penalty == "l1": ']
    return [before(text, condition + line) for condition in conditions]


MISTAKES = [
    Mistake(
        "correct-class-included",
        "The correct class is being counted as one of its own rivals.",
        "Which classes does the sum run over?",
        "Why skip the correct class?",
        [
            before("hinges =", "rivals = True"),
            before("active =", "rivals = True"),
            swap(f"dscores[{ROWS}] =", f"dscores[{ROWS}] = 1.0 +"),
        ],
    ),
    Mistake(
        "ties-dropped",
        "A wrong class that ties with the correct one costs nothing in your version.",
        "Do you recognise the correct class by its position, or by its value?",
        "Why skip the correct class?",
        [before("margins =", "rivals = rivals & (scores != correct)")],
    ),
    Mistake(
        "margin-missing",
        "The margin is missing: your version is content as soon as the correct class is ahead.",
        "By how much does the correct class have to win?",
        "The hinge loss",
        [
            swap(" + delta", ""),
            # The margin is in the term, but not in the test of whether the term counts.
            before("hinges =", "rivals = rivals & (scores > correct)"),
            before("hinges =", "rivals = rivals & (scores >= correct)"),
        ],
    ),
    Mistake(
        "delta-ignored",
        "Your version always uses a margin of 1, whatever delta is.",
        "Follow delta through your code, and into any function that you call.",
        "Why the margin can be 1",
        [before("margins =", "delta = 1.0")],
    ),
    Mistake(
        "no-hinge",
        "Classes that already lose by more than the margin still count in your version.",
        "What should a class cost once its margin is met?",
        "The hinge loss",
        [
            swap("np.maximum(0, margins)", "margins"),
            before("active =", "margins = np.ones_like(margins)"),
        ],
    ),
    Mistake(
        "sign-flipped",
        "A sign is the wrong way round.",
        "Should the result rise or fall when a wrong class gains, or when a weight grows?",
        "",
        [
            swap("scores - correct", "correct - scores"),
            before("return total", "total = -total") & only("svm_gradient"),
            before("return slopes", "slopes = -slopes"),
        ],
    ),
    Mistake(
        "max-not-sum",
        "Only the worst rival of each example counts in your version.",
        "If two wrong classes both violate the margin, how many terms are there?",
        "The hinge loss",
        [
            before("hinges =", "worst = np.where(rivals, margins, -np.inf).argmax(axis=-1)")
            & before("hinges =", "rivals = rivals & (np.arange(C) == worst[..., None])"),
            before("dscores =", "worst = np.where(rivals, margins, -np.inf).argmax(axis=1)")
            & before("dscores =", "active = active & (np.arange(C) == worst[:, None])"),
        ],
    ),
    Mistake(
        "sum-not-mean",
        "You add up over the examples, but do not average.",
        "What should happen to the result if every example is given twice?",
        "Averaging over examples",
        [swap("total / N", "total")],
    ),
    Mistake(
        "wrong-divisor",
        "You divide by the wrong count.",
        "The loss is a mean over examples only. Classes and weights are summed, not averaged.",
        "Averaging over examples",
        [
            swap("total / N", "total / X.shape[1]"),
            swap("total / N", "total / len(W)"),
            swap("total / N", "total / (N * len(W))"),
            swap("total / N", "total / (N * (len(W) - 1))"),
            swap("total / N", "total / X.size"),
            # The objective's features have one more column than the student's X.
            swap("    gradient =", "    loss *= len(X) / X.shape[1]\n    gradient =")
            & before("dW, db =", "gradient *= len(X) / X.shape[1]"),
            swap("return float(", "return 1 / C * float(") & only("hinge_loss"),
            swap("return float(", "return 1 / (C - 1) * float(") & only("hinge_loss"),
            swap("return ", "return 1 / W.size * ")
            & only("l1_penalty", "l2_penalty", "l1_gradient", "l2_gradient"),
            swap("return ", "return 1 / W.size * ") & only("l2_penalty", "l2_gradient"),
            swap("return ", "return 1 / len(W) * ")
            & only("l1_penalty", "l2_penalty", "l1_gradient", "l2_gradient"),
        ],
    ),
    Mistake(
        "overwrites",
        "Later terms replace earlier ones, where they should add to them.",
        "Look for = where you meant to add, or an indexed update whose indices repeat.",
        "",
        [
            swap("total +=", "total ="),
            swap("total +=", "total =") & swap("y[i], delta)", "y[i], delta) or total"),
            swap("total +=", "total =")
            & swap("W @ X[i], y[i]", "(W @ X[i])[[-1 - (y[i] == len(W) - 1), y[i]]], 1"),
            before("total = float", "hinges = hinges[-1:]"),
            before("total = float", "hinges = hinges[hinges > 0][-1:]"),
            before("total = float", "hinges = hinges[:, -1]"),
            swap("(W).sum()", "(W)[-1].sum()"),
            before("hinges =", f"rivals = {LAST.format('rivals')}"),
            before("hinges =", f"rivals = {LAST.format('(rivals & (margins > 0))')}"),
            # Of the examples that share a label, only the last reaches the correct class's row.
            before(SUMMED, f"dscores[{ROWS}] *= ~np.triu(y == y[:, None], 1).any(axis=1)"),
            # The same, in the rivals' rows too.
            before(SUMMED, "last = lambda on: on & (on[::-1].cumsum(0)[::-1] == 1)")
            & before(SUMMED, "dscores = 1.0 * last(dscores > 0) - last(dscores < 0)"),
            before(
                SUMMED, "on = margins > 0; last = lambda on: on * (on[::-1].cumsum(0)[::-1] == 1)"
            )
            & before(SUMMED, "dscores = 1.0 * last(on) - last(~rivals)"),
            # Each row keeps only the last term that touches it.
            before(SUMMED, "touched = dscores != 0")
            & before(SUMMED, "dscores = np.sign(dscores) * (touched[::-1].cumsum(0)[::-1] == 1)"),
            # A rival's term wipes out what its row held.
            before(SUMMED, "dscores *= active[::-1].cumsum(0)[::-1] - active == 0"),
            # The correct class's term wipes out what its row held.
            before(SUMMED, "own = dscores < 0")
            & before(
                SUMMED, "dscores = np.maximum(dscores, -1) * (own[::-1].cumsum(0)[::-1] == own)"
            ),
            swap("loss = loss + ", "loss = 0 + ") & swap("dW = dW + ", "dW = 0 + "),
        ],
    ),
    Mistake(
        "not-squared",
        "Nothing is squared in your version.",
        "What should a term of 3 cost here?",
        "",
        [swap("np.square(hinges)", "(hinges)"), swap("np.square(W)", "(W)")],
    ),
    Mistake(
        "square-of-sum",
        "You square after adding up, not before.",
        "Two terms of 2 should cost 8. What do they cost in your version?",
        "",
        [
            swap(L2, "np.square(W.sum())"),
            swap("np.square(hinges)", "np.square(hinges.sum(axis=-1))"),
            swap("np.square(hinges)", "np.square(hinges.sum())"),
            swap("np.square(hinges)", "np.square(hinges.sum() / N**0.5)"),
        ],
    ),
    Mistake(
        "true-class-count",
        "The correct class's row is pulled once, however many rivals violate the margin.",
        "In how many of one example's terms does the correct score appear?",
        "The gradient of the loss",
        [
            before(SUMMED, f"dscores[{ROWS}] = np.maximum(dscores[{ROWS}], -1)"),
            before(SUMMED, f"dscores[{ROWS}] = -1"),
        ],
    ),
    Mistake(
        "true-class-term-missing",
        "The rivals' rows get their share of the gradient, but the correct class's row gets none.",
        "Each active term holds two scores. Which rows of W do they come from?",
        "The gradient of the loss",
        [swap(TRUE_CLASS, "+= 0")],
    ),
    Mistake(
        "counts-in-boolean-mask",
        "The correct class's row is pushed the same way as its rivals' rows, and only once.",
        "Print your mask and its dtype. What does a boolean array make of the number -2?",
        "The gradient of the loss",
        [before(SUMMED, "dscores = dscores != 0")],
    ),
    Mistake(
        "kink-inconsistent",
        "A term exactly on its kink counts in one row of your gradient, but not in the other.",
        "Either choice is fine. Do both rows use the same comparison?",
        "Kinks and subgradients",
        [
            swap(TRUE_CLASS, "= -(active | (margins == 0) & rivals).sum(axis=1)"),
            swap("active.astype(float)", "(active | (margins == 0) & rivals).astype(float)"),
        ],
    ),
    Mistake(
        "factor-2-missing",
        "The gradient of the L2 penalty is missing a constant factor.",
        "Differentiate the square of one weight by hand. Our penalty has no 1/2 in front.",
        "Gradients of the penalties",
        [swap("2 * W", "1 * W")],
    ),
    Mistake(
        "half-factor",
        "Your penalty is multiplied by 1/2.",
        "That is an older convention, still in many notes. This assignment has no 1/2.",
        "L1 and L2",
        [
            swap("return ", "return 0.5 * ") & only("l2_penalty"),
            swap("return ", "return 0.5 * ") & only("l1_penalty", "l1_gradient"),
            before("loss = loss", "reg = reg / 2"),
            before("loss = loss", 'reg = reg / 2 if penalty == "l2" else reg'),
        ],
    ),
    Mistake(
        "l2-root",
        "You use the length of W, where the L2 penalty is the squared length.",
        "What should doubling every weight do to the penalty?",
        "L1 and L2",
        [swap(L2, f"np.sqrt({L2})"), swap("2 * W", "W / np.linalg.norm(W)")],
    ),
    Mistake(
        "l1-no-abs",
        "Your version treats L1 as a plain sum, where negative weights cancel positive ones.",
        "Should a weight of -3 cost less than a weight of 3?",
        "L1 and L2",
        [swap("np.abs(W)", "(W)"), swap(L1, "abs(W.sum())"), swap("np.sign(W)", "np.ones_like(W)")],
    ),
    Mistake(
        "l1-counts-nonzeros",
        "You count the non-zero weights. L1 encourages zeros, but it does not count them.",
        "Should a weight of 100 cost more than a weight of 1?",
        "L1 and L2",
        [swap("np.abs(W)", "(W != 0)")],
    ),
    Mistake(
        "matrix-norm",
        "Your penalty is an operator norm of the matrix, not a sum over all its entries.",
        "np.linalg.norm with an order means something else for a matrix than for a vector.",
        "L1 and L2",
        [
            swap(L1, "np.linalg.norm(W, 1)"),
            swap(L2, "np.linalg.norm(W, 2) ** 2"),
            swap(L2, "np.linalg.norm(W, 2)"),
        ],
    ),
    Mistake(
        "penalty-missing",
        "Your objective's value leaves out the penalty.",
        "With every margin met and reg above 0, can the objective be 0?",
        "The full objective",
        in_either_branch("loss = loss", "R = lambda W: 0"),
    ),
    Mistake(
        "penalty-gradient-missing",
        "Your dW leaves out the gradient of the penalty.",
        "The objective is a sum of two parts. How many parts has its gradient?",
        "The full objective",
        in_either_branch("dW = dW", "dR = lambda W: 0"),
    ),
    Mistake(
        "penalty-divided-by-n",
        "The penalty, or its gradient, is divided by the number of examples.",
        "Does the penalty depend on the data? Look at what you average, and when.",
        "The full objective",
        in_either_branch("loss = loss", "reg = reg / len(X)"),
    ),
    Mistake(
        "reg-not-applied",
        "The penalty, or its gradient, is not multiplied by reg.",
        "What should be left of the penalty when reg is 0?",
        "The full objective",
        in_either_branch("R, dR =", "reg = 1.0"),
    ),
    Mistake(
        "wrong-penalty",
        "Your objective does not always use the penalty that it is asked for.",
        'Try one input with "l1" and with "l2". Do the value and the gradient both follow?',
        "The full objective",
        [
            before("R, dR =", f"penalty = {kind}")
            for kind in ('"l2"', '"l1"', '"l2" if penalty == "l1" else "l1"')
        ],
    ),
    Mistake(
        "bias-regularized",
        "The bias is being penalized along with the weights.",
        "Which arguments does R depend on?",
        "The full objective",
        in_either_branch("return loss", "loss, db = loss + reg * R(b[:, None]), db + reg * dR(b)"),
    ),
    Mistake(
        "bias-ignored",
        "The bias plays no part in your scores, or in your gradient.",
        "What should happen to the loss when one class's bias goes up?",
        "The full objective",
        [swap("[W, b]", "[W, 0 * b]"), before("R, dR =", "db = 0 * db")],
    ),
    Mistake(
        "layout-transposed",
        "Your code expects W to be (D, C), as most code online does. Here W is (C, D).",
        "Each row of W belongs to one class. Write down the shape of every product.",
        "Shapes and conventions",
        [
            before("N = len(X)", "W = W.T"),
            before("N, C =", "W = W.T"),
            before("N, C =", "W = W.T")
            & before("return total", "total = total.T")
            & only("svm_gradient"),
            before("weights =", "W = W.T") & swap("return loss, dW", "return loss, dW.T"),
        ],
    ),
    Mistake(
        "shape-assumed",
        "Your code assumes something about the sizes of its inputs.",
        "Take N, D and C from the arrays' shapes. A class may have no examples at all.",
        "Shapes and conventions",
        [
            before("scores = X", "C = y.max() + 1") & before("scores = X", "W = W[:C]"),
            before("total = 0.0", "W = W[: y.max() + 1]"),
            before("margins =", "rivals = rivals & (np.arange(C) <= y.max())")
            & only("svm_loss_vectorized", "squared_hinge_loss", "svm_gradient"),
            # Code with one of these assumptions stops with an error wherever it is false.
            before("rivals =", "assert C == 10"),
            before("return total", "assert N <= X.shape[1]"),
            before("weights =", "assert len(X) <= X.shape[1]"),
            before("return total", "assert y.max() == len(W) - 1"),
        ],
    ),
    Mistake(
        "wrong-shape",
        "Your result has the wrong shape.",
        "Compare it with the shapes in the docstring. A single number has the shape ().",
        "Shapes and conventions",
        [
            swap("float(hinges.sum())", "hinges.sum(axis=-1)") & only("svm_loss_vectorized"),
            swap("float(hinges.sum())", "hinges") & only("hinge_loss"),
            before("return total", "total = total.T") & only("svm_gradient"),
        ],
    ),
    Mistake(
        "returns-none",
        "Your function returns None.",
        "Does every path end in a return, inside the function? Printing is not returning.",
        "Shapes and conventions",
    ),
    # The checks themselves prove the last three. Their forms serve only to test those checks.
    Mistake(
        "loops-over-examples",
        "Your code runs more lines of Python for more examples, so it is not vectorized.",
        "A comprehension, np.apply_along_axis or a call to a looped function is a loop too.",
        "Vectorizing",
        [
            swap("X @ W.T", "np.array([W @ x for x in X])")
            & only("svm_loss_vectorized", "svm_gradient")
        ],
    ),
    Mistake(
        "quadratic-memory",
        "Your code builds an N x N array, which would not fit in memory for real data.",
        "Print the shape of each array on the way. You need one entry from each row, no more.",
        "Vectorizing",
        [
            swap(f"= scores[{ROWS}]", "= np.diag(scores[:, y])")
            & only("svm_loss_vectorized", "svm_gradient")
        ],
    ),
    Mistake(
        "mutates-input",
        "Your function changes one of its arguments, and the caller will see that change.",
        "Operators such as -= and *=, and assigning to an index, change an array in place.",
        "Shapes and conventions",
        [
            before("return float(hinges", "scores -= correct"),
            before("return total", "W *= 0"),
            swap("np.square(W)", "np.square(W, out=W)"),
        ],
    ),
]
