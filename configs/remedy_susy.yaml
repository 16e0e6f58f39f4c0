format: 1
title: The SUSY experiment with the robust estimator
description: >-
  The experiment behind Figure 5 of Carrara and Ernst (2019), with robust beside KSG (k = 3). Data:
  the UCI SUSY data set (Whiteson 2014, doi:10.24432/C54606, CC BY 4.0; Baldi, Sadowski and
  Whiteson, Nature Communications 5, 4308).
repeats: 3
check: {repeats: 1}
unit: bits

sweep:
  estimator:
    robust: {kind: robust}
    ksg: {kind: ksg, k: 3}
source: {kind: susy, rows: 10001}
estimator: $estimator

designs:
  intact:
    sweep:
      high_level: {intact: []}
      features: [1, 2, 4, 6, 7, 8, 10, 12, 15, 18]
    transforms: &steps
      - {kind: balance}
      - {kind: standardize}
      - $high_level
      - {kind: keep, first: $features}
  shuffled:
    sweep:
      high_level:
        shuffled together:
          - {kind: shuffle, columns: &high_level [8, 9, 10, 11, 12, 13, 14, 15, 16, 17]}
        each shuffled on its own:
          - {kind: shuffle, columns: *high_level, together: false}
      features: [8, 10, 12, 15, 18]
    transforms: *steps

figures:
  remedy5:
    title: The SUSY data, with robust beside KSG
    caption: >-
      The MI between the label and the first features; 1 to 8 are low-level and 9 to 18 high-level.
      Bands are one standard deviation over 3 draws of the background events and shuffles. Data:
      Whiteson (2014), CC BY 4.0.
    panels:
      - x: features
        where: {design: intact}
        xlabel: Number of features
        title: High-level features (9–18) intact
      - x: features
        where: {design: shuffled}
        xlabel: Number of features
        title: High-level features shuffled
