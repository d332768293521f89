// A program that runs Python from its shared library.
int Py_BytesMain(int count, char** arguments);  // NOLINT(readability-identifier-naming)

int main(int count, char** arguments) { return Py_BytesMain(count, arguments); }
