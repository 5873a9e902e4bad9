"""Jupyter's own tests of a kernel, which check every message against the specification's schemas."""
import unittest

import jupyter_kernel_test
import nbclient
import nbformat


class Kernel(jupyter_kernel_test.KernelTests):
    kernel_name = "svmlab"
    language_name = "typescript"
    file_extension = ".ts"
    code_hello_world = "console.log('hello, world')"
    code_stderr = "console.error('trouble')"
    completion_samples = [{"text": "Math.hyp", "matches": {"hypot"}}]
    complete_code_samples = ["1", "const a: number = 1"]
    incomplete_code_samples = ["function f() {", "[1,"]
    invalid_code_samples = ["const = 7q"]
    code_generate_error = "throw new Error('wrong')"
    code_execute_result = [{"code": "1 + 2 + 3", "result": "6"}]
    code_display_data = [
        {"code": "await require('@svmlab/notebook').display([{ a: 1 }])", "mime": "text/html"}
    ]
    code_history_pattern = "1 ? 2*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "parseFloat"
    code_clear_output = "console.clear()"

    def test_nbclient_runs_the_cells_after_an_error(self):
        sources = ["throw 1", "'a'", "nowhere", "'b'"]
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources])
        nbclient.execute(notebook, kernel_name="svmlab", allow_errors=True)
        nbformat.validate(notebook)
        kinds = [output.output_type for cell in notebook.cells for output in cell.outputs]
        self.assertEqual(kinds, ["error", "execute_result"] * 2)


if __name__ == "__main__":
    # The default wait is for a machine with nothing else to do.
    jupyter_kernel_test.TIMEOUT = 90
    unittest.main(verbosity=2)
