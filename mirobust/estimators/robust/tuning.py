"""The constants of `robust`.

Each is derived in its comment, is a cap on time and memory, or is marked "Measured". For those,
`python -m benchmarks.accuracy constants` records what halving and doubling them does.
"""

# Selection, in standard errors of a paired difference.
CLEAR = 3.0  # Chance passes it once in 740 tries, and a search makes a few dozen.
GUARDED_MARGIN = 2.0  # Measured.
MARGIN = 0.5  # Measured.
HANDOVER = 2.0  # Measured.
VALUES_ALLOWANCE = 0.25  # Measured. Of the error bar: see `as_given`.
STEEPEST_SLOPE = 1.5  # The blend's slope peaks at 3, but averages this across the noise in z.
NEAR_BEST = 0.8  # Measured. A costly model goes on if its first fold has this share of the best.
PROGRESS = 0.003  # Measured. In nats: a smaller gain does not keep a model training.

# Rows and columns.
FOLDS = 3  # Measured. For models of both sides, and for all above MANY_ROWS.
PREDICTION_FOLDS = 5  # Measured.
FINE_FOLDS = 15  # Measured. For cheap models on few rows.
MANY_ROWS = 5000  # A cap. From here, a fifth more training rows gains little.
AMPLE_ROWS = 2000  # With these, the tests of independence see a column that holds 0.005 nats.
MOST_TRAINING_ROWS = 30_000  # A cap.
MOST_CELLS = 20_000_000  # A cap on a table that a candidate makes: 160 MB.
WIDEST = 300  # A cap on the columns of a model that neither shrinks nor selects them.
ROWS_PER_COLUMN = 3  # With fewer, the noise of a normal model passes half a nat per 30 columns.
MOST_INDICATORS = 64  # A cap for each label. Target coding follows the other classes.
MOST_LEVELS = 12  # Measured. A number with more values is a curve, and one with fewer is classes.
NOTABLE_WEIGHT = 0.1  # Of the heaviest column's. It only sets which columns are named.

# What the data can resolve.
RANK_RESOLUTION = 0.3  # Times 1/N², it holds a pair to log N + 0.6, as KSG with k=1 is held.
VALUE_RESOLUTION = 1e-12  # Values are rounded to single precision: a variance of about 1e-15.
CEILING_ONSET = 2.2  # KSG with k=3 ends at log N − 0.9, and lags from about 1.3 below that.
THIN_IN_ROWS = 500  # Rank noise has a variance of about 3/N, which is 0.6% of this over N.
NOISE_KNOTS = 500  # A cap for all columns together.
ROWS_PER_KNOT = 20  # Measured.

# Independent groups.
FALSE_LINK_RATE = 0.002  # For each of five kinds of test, which makes 1% of tables.
TEST_WORK = 4e5  # A cap on each kind's multiplications for a row.
MOST_GROUPED_COLUMNS = 2500  # A cap: the tests of all pairs grow with its square.

# The fit of a density model.
NORMALITY_ROWS = 1500  # A cap: the tests compare all pairs of rows.
WHITENING_BIAS = 1.5  # Times the number of moments over N². Simulated: test_parts.py holds it.
LOG_VOLUME_VARIANCE = 1.7  # Over N, plus a quarter for each column. Likewise.
NEGLIGIBLE_MISFIT = 0.05  # Measured. In nats: the most that may hide in data that looks normal.
VISIBLE_MISFIT = 0.4  # A repeated column shows as 0.5 nats, which counts whole past this limit.
MISFIT_CHARGE = 4.0  # Measured. See `misfit_charge`.
REPEATED_SHARE = 0.1  # Measured. It and four times it are tried: see `unrepeated`.
MOST_VARIATES = 48  # A cap on those that are searched for repeats.
CRITIC_WORK = 10_000_000  # A cap on the mismatched pairs that check a model.
CONTRAST_BLOCK = 1200  # A cap. The network's bound is at most its log, 7.1 nats.

# Nearest neighbours.
NEIGHBOR_COLUMNS = 3  # Measured. Against labels, where KSG cannot overshoot, twice as many.
MOST_NEIGHBORS = 10  # A cap, and the default of `k`.
ROWS_PER_NEIGHBOR = 30  # Measured.
FEW_ROWS = 1000  # With fewer, KSG with k=1 has a spread of over 0.05 nats.
FEWEST_NEIGHBOR_ROWS = 100  # Three neighbours at ROWS_PER_NEIGHBOR, rounded up.
KSG_BIAS = 0.02  # Measured. Per nat, up to one: KSG reads high where normal tails thin out.
GRID_BIAS = 0.2  # The most that k=1 read high on the ranks of normal pairs: 3 nats in 100 rows.
KSG_SHARED_NOISE = 1.2  # Neighbours share their noise. Simulated: test_uncertainty.py holds it.
RARE_SHARE = 0.02  # Measured. Of rows whose cell is too small to count.

# Mixtures.
MIXTURE_COLUMNS = 80  # A cap: a step of EM grows with its square.
NARROW_MIXTURE = 8  # A cap. Up to this many columns, a mixture grows even while it is behind.
MIXTURE_ROWS = 30  # Measured. For each column.
MIXTURE_TRAINING_ROWS = 12_000  # A cap.
MOST_COMPONENTS = 32  # Measured.
EM_STEPS = 25  # Measured.
EM_TOLERANCE = 0.01  # Measured. The share of rows that still move in a step.

# The network.
NETWORK_ROWS = 200  # Its training rows must fill a batch.
UNITS = 24  # Measured.
OUTPUTS = 8  # Measured.
BATCH = 128  # Measured.
LEARNING_RATE = 0.015  # Measured.
MOST_STEPS = 1200  # Measured.
PATIENCE = 250  # Measured.
LASSO = 1.0  # Measured.
LASSO_ONSET_ROWS = 450  # Measured.
WEIGHT_DECAY = 4.0  # Measured.
THINNEST_INPUT = 2e-3  # Measured. Whitening inflates no variance below this.

# Regressions.
RAREST_CLASS = 4  # All of four rows fall in the same one of five folds once in 125 times.
STACKING_ROWS = 10_000  # A cap. They fix a dozen weights to within 0.001 nats.
RIDGE_WORK = 4e9  # A cap on the multiplications in a covariance.
MOST_BASIS = 300  # A cap on the cosines or products of all columns together.
COSINES_PER_ROOT = 1.5  # Measured. Times ∛N, the best rate for a once differentiable curve.
COSINE_SCALE = 3.0  # Measured. The prior spread of the slowest cosine, beside 1 for a line.
MOST_SELECTED = 40  # A cap on the steps of forward selection.
MOST_CODED = 12  # A cap on the columns that get a target coding.
BACKFITTING_ROUNDS = 3  # Measured.
WARP_PIECES = 8  # Measured.

TREE_ROWS = 100  # With fewer, a fold has too few leaves' worth of rows.
MOST_TREE_CLASSES = 16  # A cap: each class has trees of its own.
MOST_TREE_COLUMNS = 64  # A cap.
TREE_RATE = 0.15  # Measured.
MOST_TREES = 150  # Measured.
ROOT_ROWS_PER_LEAF = 4  # Measured. A tree has √N over this many leaves, from 4 to 31.
LEAF_ROWS = 10  # Measured.

KERNEL_ROWS = 1000  # A cap: a fit grows with its cube. Past five times it, the network does better.
KERNEL_TUNING_ROWS = 300  # Measured.
KERNEL_INFORMATION = 0.2  # Measured. In nats: below it, noise hides what a curve could add.
KERNEL_STEPS = 25  # Measured.
MOST_KERNEL_COLUMNS = 24  # Measured.

# Reductions.
FEWEST_COMPONENT_COLUMNS = 8  # Fewer columns are cheap to model whole.
MOST_PRINCIPAL = 64  # A cap.
EIGENVALUE_RATIO = 1.5  # Measured.
EIGENVALUE_FLOOR = 0.01  # Measured. Of the largest: far down the spectrum, a ratio means little.
ROWS_PER_COMPONENT = 20  # Measured.
ROWS_PER_SOURCE = 20  # Measured.
UNMIXING_STEPS = 8  # Measured.
UNMIXING_GAIN = 0.02  # Measured. In nats for each column.
SUBSET_ROWS = 2000  # A cap.
MOST_IN_SUBSET = 4  # One more than NEIGHBOR_COLUMNS, since some may be labels.
SHORTLIST = 8  # Measured.
