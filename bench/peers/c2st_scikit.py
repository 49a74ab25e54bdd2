"""The classifier two-sample test in scikit-learn. Prints the CPU seconds and the accuracy.

Usage: c2st_scikit.py REFERENCE.csv OTHER.csv
"""

import sys
import time

import numpy as np
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPClassifier

sets = [np.loadtxt(path, "f4", delimiter=",", skiprows=1) for path in sys.argv[1:]]
points = (np.concatenate(sets) - sets[0].mean(0)) / sets[0].std(0, ddof=1)
labels = np.repeat([0, 1], [len(samples) for samples in sets])
classifier = MLPClassifier(2 * [10 * points.shape[1]], max_iter=10000, random_state=1)
start = time.process_time()
scores = cross_val_score(classifier, points, labels, cv=KFold(5, shuffle=True, random_state=1))
print(time.process_time() - start, scores.mean())
