"""A small encoder in ONNX, so that tests need no model hub. It looks up each token's vector."""

import onnx
from onnx import TensorProto, helper, numpy_helper


def write_encoder(folder, word_vectors):
    table = word_vectors.tokens.directions()[:, :48] * word_vectors.tokens.lengths[:, None]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx")
    (folder / "tokenizer.json").write_text(word_vectors.tokenizer[0], "utf-8")
    return folder
