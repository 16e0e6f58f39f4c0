format: 1
title: Estimators on tasks with known MI
description: >-
  Six estimators on 60 tasks of 10,000 rows, each with an exact true MI. The normal, Student-t and
  uniform tasks and their images follow the families of Czyż et al. (2023), "Beyond Normal: On the
  Evaluation of Mutual Information Estimators".
repeats: 3
check: {repeats: 1}

sweep:
  task:
    # Normal vectors. Dense: every correlation is 0.5. Sparse: two pairs have 0.8, the rest 0.
    normal 1+1:
      source: &pair {kind: gaussian, n: 10000, rho: 0.75}
      transforms: []
    dense 2+2: {source: {kind: gaussian, n: 10000, dx: 2, dy: 2, rho: 0.5}, transforms: []}
    dense 5+5:
      source: &dense5 {kind: gaussian, n: 10000, dx: 5, dy: 5, rho: 0.5}
      transforms: []
    dense 25+25: {source: {kind: gaussian, n: 10000, dx: 25, dy: 25, rho: 0.5}, transforms: []}
    dense 50+50: {source: {kind: gaussian, n: 10000, dx: 50, dy: 50, rho: 0.5}, transforms: []}
    sparse 3+3:
      source: &sparse3 {kind: gaussian, n: 10000, dx: 3, dy: 3, rho: 0.8, pairs: 2}
      transforms: []
    sparse 5+5:
      source: &sparse5 {<<: *sparse3, dx: 5, dy: 5}
      transforms: []
    sparse 25+25:
      source: &sparse25 {<<: *sparse3, dx: 25, dy: 25}
      transforms: []
    sparse 50+50: {source: {<<: *sparse3, dx: 50, dy: 50}, transforms: []}
    sparse 5+5, mixed: {source: *sparse5, transforms: [{kind: mix, side: both}]}

    # Student-t vectors, whose sides share nothing but a scale unless rho is given.
    Student 1+1, 1 dof:
      source: &cauchy1 {kind: student_t, n: 10000, dof: 1}
      transforms: []
    Student 2+2, 1 dof:
      source: &cauchy2 {kind: student_t, n: 10000, dx: 2, dy: 2, dof: 1}
      transforms: []
    Student 2+2, 2 dof: {source: {<<: *cauchy2, dof: 2}, transforms: []}
    Student 3+3, 2 dof:
      source: &student3 {kind: student_t, n: 10000, dx: 3, dy: 3, dof: 2}
      transforms: []
    Student 3+3, 3 dof: {source: {<<: *student3, dof: 3}, transforms: []}
    Student 5+5, 2 dof:
      source: &student5 {kind: student_t, n: 10000, dx: 5, dy: 5, dof: 2}
      transforms: []
    Student 5+5, 3 dof: {source: {<<: *student5, dof: 3}, transforms: []}
    Student 3+3, 3 dof, dense: {source: {<<: *student3, dof: 3, rho: 0.5}, transforms: []}

    uniform noise 0.1: {source: {kind: uniform_noise, n: 10000, noise: 0.1}, transforms: []}
    uniform noise 0.75: {source: {kind: uniform_noise, n: 10000, noise: 0.75}, transforms: []}
    uniform noise 0.3, 2+2:
      source: {kind: uniform_noise, n: 10000, noise: 0.3, pairs: 2}
      transforms: []

    # Images under invertible maps.
    normal CDF of normal 1+1:
      source: *pair
      transforms: [&cdf {kind: monotone, function: normal_cdf, side: both}]
    normal CDF of sparse 5+5: {source: *sparse5, transforms: [*cdf]}
    normal CDF of sparse 25+25: {source: *sparse25, transforms: [*cdf]}
    half cube of normal 1+1:
      source: *pair
      transforms: [&half_cube {kind: monotone, function: half_cube, side: both}]
    half cube of sparse 5+5: {source: *sparse5, transforms: [*half_cube]}
    half cube of uniform noise 0.1:
      source: {kind: uniform_noise, n: 10000, noise: 0.1}
      transforms: [*half_cube]
    asinh of Student 1+1, 1 dof:
      source: *cauchy1
      transforms: [&asinh {kind: monotone, function: asinh, side: both}]
    asinh of Student 2+2, 1 dof: {source: *cauchy2, transforms: [*asinh]}
    asinh of Student 5+5, 2 dof: {source: *student5, transforms: [*asinh]}
    wiggly normal 1+1:
      source: *pair
      transforms: [&wiggly {kind: monotone, function: wiggly, side: both}]
    wiggly dense 5+5: {source: *dense5, transforms: [*wiggly]}
    Swiss roll 2+1: {source: *pair, transforms: [*cdf, {kind: swiss_roll}]}
    spiral of sparse 3+3:
      source: *sparse3
      # y turns in another plane than x, so that an informative column is wound with a noisy one.
      transforms: &spirals3 [{kind: spiral}, {kind: spiral, side: y, columns: [1, 2, 0]}]
    spiral of sparse 5+5:
      source: *sparse5
      transforms: &spirals5 [{kind: spiral}, {kind: spiral, side: y, columns: [1, 2, 0, 3, 4]}]
    spiral of sparse 25+25: {source: *sparse25, transforms: [{kind: spiral, side: both}]}
    spiral of normal CDF 3+3: {source: *sparse3, transforms: [*cdf, *spirals3]}
    spiral of normal CDF 5+5: {source: *sparse5, transforms: [*cdf, *spirals5]}

    # Dependence without correlation, alone and among noise columns.
    x²: {source: &square {kind: additive, n: 10000, terms: [square]}, transforms: []}
    x², 10 noise: {source: *square, transforms: [&ten {kind: noise, count: 10}]}
    sin 3x, 10 noise:
      source: {kind: additive, n: 10000, terms: [sine], noise: 0.3}
      transforms: [*ten]
    x₁² + cos 2x₂:
      source: &two_terms {kind: additive, n: 10000, terms: [square, cosine]}
      transforms: []
    x₁² + cos 2x₂, 20 noise: {source: *two_terms, transforms: [&twenty {kind: noise, count: 20}]}
    x₁·x₂, 10 noise: {source: {kind: product, n: 10000}, transforms: [*ten]}
    XOR: {source: &xor {kind: xor, n: 10000}, transforms: []}
    XOR, 20 noise: {source: *xor, transforms: [*twenty]}
    XOR of three, 3 noise: {source: {<<: *xor, dx: 3}, transforms: [{kind: noise, count: 3}]}

    # Class labels.
    two classes, 1 column: {source: {kind: two_class, n: 10000}, transforms: []}
    two classes, 5 columns: {source: {kind: two_class, n: 10000, dx: 5, mean: 0.5}, transforms: []}
    two classes, 20 noise, mixed:
      source: {kind: two_class, n: 10000, dx: 2, mean: 0.7}
      transforms: [*twenty, {kind: mix}]
    four unequal classes, 10 noise:
      source: {kind: classes, n: 10000, means: [-2, 0, 2, 4], weights: [8, 4, 2, 1]}
      transforms: [*ten]
    classes of unlike spread, 10 noise:
      source: {kind: classes, n: 10000, means: [0, 0], spreads: [1, 4]}
      transforms: [*ten]
    XOR label, 20 noise: {source: {<<: *xor, label: true}, transforms: [*twenty]}

    # Nearly deterministic pairs.
    normal 1+1, MI 4: {source: {<<: *pair, rho: 0.99983225}, transforms: []}
    normal 1+1, MI 8: {source: {<<: *pair, rho: 0.9999999437}, transforms: []}
    uniform noise 0.001: {source: {kind: uniform_noise, n: 10000, noise: 0.001}, transforms: []}

    independent 1+1: {source: {<<: *pair, rho: 0}, transforms: []}
    independent 5+5, heavy tails:
      source: {<<: *dense5, rho: 0}
      transforms: [{kind: warp, shape: cauchy, side: both}]
    independent 25+25: {source: {<<: *sparse25, rho: 0}, transforms: []}
    independent label, 10 columns:
      source: {kind: two_class, n: 10000, dx: 10, mean: 0}
      transforms: []
  estimator:
    robust: {kind: robust}
    ksg: {kind: ksg, k: 10}
    ksg, std.: {kind: ksg, k: 10, standardize: true}
    lnc: {kind: lnc}
    lnc2: {kind: lnc2}
    gaussian: {kind: gaussian}
source: $task.source
transforms: $task.transforms
estimator: $estimator

figures:
  benchmark:
    title: Error of each estimator on each task
    caption: >-
      The estimate minus the true MI, averaged over 3 samples of 10,000 rows. Blue is too low and
      red too high. "ksg, std." is KSG (k = 10) on standardised columns.
    panels:
      - {kind: heatmap, x: estimator, y: error, truth: true, ylim: [-0.5, 0.5]}
