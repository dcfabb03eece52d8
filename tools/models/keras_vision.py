"""Keras's architectures with seeded weights, each as a TFLite file and through tf2onnx."""

from collections.abc import Callable
from pathlib import Path

import keras
import tensorflow as tf
import tf2onnx
from reference import record
from samples import photos
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2


def export(create: Callable[..., keras.Model], folder: Path) -> None:
    keras.utils.set_random_seed(0)
    net = create(weights=None, classifier_activation=None)
    batch = photos(4).transpose(0, 2, 3, 1)
    # Batch norm takes its statistics from a real pass, or activations fade into denormals.
    for layer in net.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            layer.beta.assign(keras.random.normal(layer.beta.shape, stddev=0.05))
    net(batch, training=True)

    signature = [tf.TensorSpec((1, 224, 224, 3), tf.float32, name="input")]
    infer = tf.function(lambda x: net(x, training=False), input_signature=signature)
    frozen = convert_variables_to_constants_v2(infer.get_concrete_function())
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    (folder / "model.tflite").write_bytes(converter.convert())
    tf2onnx.convert.from_function(infer, signature, output_path=str(folder / "model.onnx"))
    record(folder, {"input": batch[:1]})


def keras_mobilenetv2(folder: Path) -> None:
    export(keras.applications.MobileNetV2, folder)


def keras_resnet50(folder: Path) -> None:
    export(keras.applications.ResNet50, folder)
