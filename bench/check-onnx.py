"""Runs onnx.checker on each file named, for models.mjs."""
import json
import sys

import onnx

for path in sys.argv[1:]:
    onnx.checker.check_model(path, full_check=True)
print(json.dumps({"checked": len(sys.argv) - 1}))
