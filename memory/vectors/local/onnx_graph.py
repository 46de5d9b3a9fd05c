"""Writing an ONNX graph whose weights go straight to a file."""

import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

FUSED = "com.microsoft"  # the domain of onnxruntime's own operators
LEVELS = 63  # of an 8-bit weight. Not 127: without VNNI, pairs of products are added in 16 bits, and would overflow
_ALIGNMENT = 65536  # of each tensor in the file, so that any system can map it


class Graph:
    """A value in the graph is known by its name, which each method returns. `file` is `weights`, beside the model."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        return self.outputs(1, operator, *inputs, **attributes)[0]

    def outputs(
        self, count: int, operator: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any
    ) -> list[str]:
        given = [value if isinstance(value, str) else self.constant(np.asarray(value)) for value in inputs]
        names = [f"value{len(self._nodes)}.{place}" for place in range(count)]
        self._nodes.append(helper.make_node(operator, given, names, **attributes))
        return names

    def constant(self, array: NDArray[Any]) -> str:
        self._tensors.append(numpy_helper.from_array(array, f"tensor{len(self._tensors)}"))
        return self._tensors[-1].name

    def stored(self, array: NDArray[Any]) -> str:
        """A large constant, which is read from the file only where it is used."""
        offset = self._file.seek(-self._file.tell() % _ALIGNMENT, 1)
        self._file.write(np.ascontiguousarray(array).data)
        tensor = TensorProto(
            name=f"tensor{len(self._tensors)}",
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            dims=array.shape,
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in {"location": "weights", "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._tensors.append(tensor)
        return tensor.name

    def save(self, path: Path, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto]) -> None:
        graph = helper.make_graph(self._nodes, path.stem, inputs, outputs, self._tensors)
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(FUSED, 1)]
        onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=10), path)


def hadamard(size: int) -> NDArray[np.float32]:
    """A rotation that spreads each value evenly over all `size` of them, and is its own inverse."""
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]]) / math.sqrt(2)
    return matrix
