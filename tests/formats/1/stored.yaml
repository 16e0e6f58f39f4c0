format: 1
title: A study as format 1 stores it
description: It uses each part of the format.
seed: 7
unit: bits
repeats: 2
check: {repeats: 1}
sweep:
  change:
    =plain: []
    scaled: [{kind: scale, columns: [0], factor: 1e3}]
transforms: $change
estimator: {kind: ksg, k: 3, stderr: true}
designs:
  pair:
    sweep: {rho: [0, 0.5]}
    source: {kind: gaussian, n: 200, rho: $rho}
  label:
    source: {kind: two_class, n: 200}
