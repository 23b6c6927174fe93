"""The native side of trees.mjs, which runs it in a folder that holds the data."""
import json
import sys
import time
from pathlib import Path

import numpy as np


def load(name):
    targets = np.fromfile(f"{name}.targets", np.float32)
    return np.fromfile(f"{name}.summary", np.float32).reshape(len(targets), -1), targets


def xgboost(settings):
    import xgboost as xgb

    params = dict(
        objective={"l1": "reg:absoluteerror", "l2": "reg:squarederror"}[settings["loss"]],
        tree_method="hist", nthread=1, eta=settings["learningRate"], max_depth=settings["maxDepth"],
        max_bin=settings["maxBins"], min_child_weight=settings["minLeafWeight"], reg_alpha=settings["l1"],
        reg_lambda=settings["l2"], subsample=settings["rowsPerTree"], colsample_bytree=settings["columnsPerTree"],
    )
    return lambda x, y: xgb.train(
        params, xgb.QuantileDMatrix(x, y, max_bin=settings["maxBins"], nthread=1), settings["rounds"]
    ).inplace_predict


def lightgbm(settings):
    import lightgbm as lgb

    params = dict(
        objective=settings["loss"], num_threads=1, verbose=-1, learning_rate=settings["learningRate"],
        num_leaves=settings["maxLeaves"], max_bin=settings["maxBins"], min_data_in_leaf=settings["minLeafWeight"],
        lambda_l1=settings["l1"], lambda_l2=settings["l2"], feature_fraction=settings["columnsPerTree"],
    )
    if settings["sampling"] == "goss":
        params.update(data_sample_strategy="goss", top_rate=settings["topRows"], other_rate=settings["rowsPerTree"])
    return lambda x, y: lgb.train(params, lgb.Dataset(x, y), settings["rounds"]).predict


def train(name, settings):
    fit = {"xgboost": xgboost, "lightgbm": lightgbm}[name](json.loads(settings))
    x, y = load("train")
    start = time.process_time()
    predict = fit(x, y)
    seconds = time.process_time() - start
    return dict(seconds=seconds, predictions=predict(load("test")[0]).tolist())


def check():
    import onnx

    paths = sorted(Path().glob("*.onnx"))
    for path in paths:
        onnx.checker.check_model(path, full_check=True)
    return [path.stem for path in paths]


print(json.dumps({"train": train, "check": check}[sys.argv[1]](*sys.argv[2:])))
