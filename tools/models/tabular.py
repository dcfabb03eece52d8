"""Tree ensembles, fitted on the small data sets that ship with scikit-learn."""

from pathlib import Path

import numpy as np
import onnxmltools
import skl2onnx
from lightgbm import LGBMRegressor
from onnxmltools.convert.common.data_types import FloatTensorType
from reference import Array, record
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

import onnx


def with_gaps(table: Array) -> Array:
    """A twentieth of the values go missing."""
    missing = np.random.default_rng(0).random(table.shape) < 0.05
    return np.where(missing, np.nan, table).astype(np.float32)


def save(model: onnx.ModelProto, rows: Array, folder: Path) -> None:
    onnx.save(model, folder / "model.onnx")
    record(folder, {"X": rows})


def sklearn_forest(folder: Path) -> None:
    """String labels, and probabilities through ZipMap."""
    wine = datasets.load_wine()
    table = with_gaps(wine.data)
    forest = RandomForestClassifier(50, random_state=0)
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), forest)
    pipeline.fit(table[::2], wine.target_names[wine.target[::2]])
    save(skl2onnx.to_onnx(pipeline, table[:1]), table[1::2], folder)


def xgboost(folder: Path) -> None:
    cancer = datasets.load_breast_cancer()
    table = with_gaps(cancer.data)
    trees = XGBClassifier(n_estimators=40, n_jobs=1).fit(table[::2], cancer.target[::2])
    inputs = [("X", FloatTensorType([None, table.shape[1]]))]
    save(onnxmltools.convert_xgboost(trees, initial_types=inputs), table[1::2], folder)


def lightgbm(folder: Path) -> None:
    diabetes = datasets.load_diabetes()
    table = with_gaps(diabetes.data)
    trees = LGBMRegressor(n_estimators=40, n_jobs=1, verbose=-1)
    trees.fit(table[::2], diabetes.target[::2])
    inputs = [("X", FloatTensorType([None, table.shape[1]]))]
    save(onnxmltools.convert_lightgbm(trees, initial_types=inputs), table[1::2], folder)
