# Writes each C, C++ and Fortran block of a Markdown page as a source file: `out`-LINE.SUFFIX.
# A block becomes the body of a procedure, which sees the declarations in `context`.SUFFIX.inc.

function declarations(    path, line, text) {
    path = context "." suffix ".inc"
    while ((getline line < path) > 0)
        text = text line "\n"
    close(path)
    return text
}

function c_source() {
    return "#include <spkernels.h>\n#include <stdio.h>\n" includes declarations() \
        "int fragment(void)\n{\n" body "return 0;\n}"
}

function fortran_source() {
    return "module page\nuse spkernels\nimplicit none\n" declarations() \
        "contains\nsubroutine fragment\n" (body ~ /end function\n$/ ? "contains\n" : "") body \
        "end subroutine\nend module"
}

BEGIN {
    suffixes["```c"] = "c"
    suffixes["```cpp"] = "cpp"
    suffixes["```fortran"] = "f90"
}

suffix == "" {
    if ($1 in suffixes) {
        suffix = suffixes[$1]
        file = out "-" FNR "." suffix
        includes = body = ""
    }
    next
}

$1 == "```" {
    print (suffix == "f90" ? fortran_source() : c_source()) > file
    close(file)
    suffix = ""
    next
}

/^#include/ { includes = includes $0 "\n"; next }

{ body = body $0 "\n" }
