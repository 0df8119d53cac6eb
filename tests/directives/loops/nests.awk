# Writes a program of random loop nests, which prints a hash of all that each leaves behind.
#
#   -v form=c|f90|f  -v seed=N  -v count=N
#   -v optimised=FLAGS, if the compiler may then assume that Fortran's arguments are apart
#   -v wild=0   nests that allow every candidate; wild=1 adds dependences, jumps and odd bounds

function random(n) { seed = seed * 16807 % 2147483647; return int(seed / 7) % n }
function chance(percent) { return random(100) < percent }
function risk(percent) { return wild && chance(percent) }
function pick(choices,    all, n) { n = split(choices, all, "|"); return all[random(n) + 1] }
function either(in_c, in_fortran) { return is_c ? in_c : in_fortran }

function folded(text, opening, again,    width) {
    if (form != "f")
        return opening text
    for (width = 66; length(text) > width; text = substr(text, width + 1)) {
        while (substr(text, width, 1) != " ")
            width--
        print opening substr(text, 1, width)
        opening = again
    }
    return opening text
}
function put(text) { print folded(text, "      ", "     &") }
function statement(text) { put(text either(";", "")) }
function oat(text) { print either("#pragma oat ", "!OAT$ ") text }
function omp(text) { print folded(text, either("#pragma omp ", "!$omp "), "!$omp&") }

function shifted(name, percent) { return name (chance(percent) ? pick(" + 1| - 1| + 2") : "") }
function any_index(level) { return index_name[random(level) + 1] }
function vector(name, at) { return name either("[" at "]", "(" at ")") }

function element(name, row, column) {
    if (layout == "flat" || layout == "restrict")
        return vector(name, "(" row ") * ld + " column)
    return name either("[" row "][" column "]", "(" column ", " row ")")
}

# Safe nests write y by the first index, and c and d by the first two.
function target(level, name) {
    if (level == 1 || risk(8))
        return vector("y", shifted(risk(50) ? any_index(level) : "i", wild * 30))
    if (risk(8))
        return element(name, any_index(level), any_index(level) (chance(30) ? " + i - 2" : ""))
    if (has_row && name == "c" && chance(70))
        return "row[" shifted("j", wild * 15) "]"
    return element(name, shifted("i", wild * 15), shifted("j", wild * 15))
}

function operand(level) {
    if (risk(22))
        return chance(75) ? target(level, pick("c|d")) : pick("s|t|r")
    if (chance(10)) {
        unchecked = 1
        return vector("x", vector("map", any_index(level)))
    }
    if (chance(25))
        return vector("x", shifted(any_index(level), 30))
    return element(pick("a|b"), shifted(any_index(level), 20), shifted(any_index(level), 20))
}

function update(level, name, term,    left) {
    left = target(level, name)
    if (is_c && chance(40))
        return left " += " term " * 0.25"
    return left " = " (chance(85) ? left " * 0.5 + " : "") term " * " operand(level) " * 0.25"
}

function guarded(condition, text, other) {
    put("if (" condition ")" either(" {", " then"))
    statement(text)
    if (other) {
        put(either("} else {", "else"))
        statement(other)
    }
    put(either("}", "end if"))
}

function work(level, name,    kind) {
    kind = random(wild ? 9 : 5)
    if (kind <= 1) {
        statement(update(level, name, operand(level)))
    } else if (kind == 2) {
        statement("t = " operand(level) " + " operand(level))
        statement(update(level, name, "t"))
    } else if (kind == 3) {
        guarded(operand(level) " > 0.5", "t = 0.75", "t = 1 + " any_index(level))
        statement(update(level, name, "t"))
    } else if (kind == 4 && is_c) {
        statement("const double " (temporary = "u" ++temporaries) " = " operand(level))
        statement(update(level, name, temporary))
    } else if (kind <= 5) {
        statement(update(level, name, operand(level)))
    } else if (kind == 6) {
        statement(pick("r = r * 0.5 + |t = |s = ") operand(level))
    } else {
        unchecked = 1
        guarded(operand(level) " > 0.5", chance(15) ? either(pick("break|continue"), pick("exit|cycle")) \
                : chance(50) ? "t = 1 + " any_index(level) : update(level, name, operand(level)))
    }
}

# Indices stay between 2 and 9.
function open_loop(level,    name, size, step, falls) {
    name = index_name[level]
    size = level > 1 && risk(15) ? any_index(level - 1) " - 1" : size_name[level]
    step = pick("1|1|1|1|2|by")
    falls = chance(25) && step != "by"
    if (!is_c)
        put("do " name " = " (falls ? size " + 1, 2, -" : "2, " size " + 1, ") step)
    else if (falls)
        put("for (" declarer name " = " size " + 2; " name pick(" > 2| >= 3") "; " name " -= " step ") {")
    else
        put("for (" declarer name " = 2; " name pick(" < 2 + | <= 1 + ") size "; " name " += " step ") {")
}

function close_loop() { put(either("}", "end do")) }

function parallel(perfect,    clauses) {
    clauses = " private(s, t" (declarer ? "" : ", j, k") ") reduction(+:visits)"
    if (chance(50))
        clauses = clauses " default(none) shared(a, b, c, d, x, y, map, n, m, p, ld, by)"
    omp("parallel " either("for", "do") clauses (perfect && chance(40) ? " collapse(2)" : ""))
}

# Every other nest may also run under OpenACC.
function allocate(    whole, line) {
    if (number % 2 || layout == "rows")
        return
    whole = layout == "flat" || layout == "restrict" ? either("[576]", "(0:575)") : either("[24][ld]", "(ld, 0:23)")
    line = either("[24]", "(0:23)")
    oat("allocate (auto)")
    oat("parameter (in a" whole ", b" whole ", x" line ", map" line ")")
    oat("parameter (inout c" whole ", d" whole ", y" line ")")
}

function unrolled_nest(level, depth,    sums) {
    open_loop(level)
    if (level == 1 && is_c && layout != "restrict" && chance(25) && !perfect) {
        statement("double *row = " (layout == "flat" ? "c + i * ld" : "c[i]"))
        statement("(void)row")
        has_row = 1
    }
    if (level == depth) {
        work(level, "c")
        if (chance(40))
            work(level, pick("c|d"))
        if (summing)
            statement("s = s * 0.5 + " operand(level))
        if (threaded && depth == 1)
            statement("visits = visits + 1")
    } else {
        if (!perfect && chance(35))
            work(level, "d")
        if ((sums = !perfect && level == depth - 1 && chance(60)))
            statement("s = " operand(level))
        summing = sums
        unrolled_nest(level + 1, depth)
        if (sums)
            statement(update(level, "d", "s"))
        if (!perfect && level == 1 && chance(20)) {
            summing = 0
            unrolled_nest(level + 1, depth)
        }
    }
    close_loop()
}

function unroll_region(name,    depth, level, indices) {
    depth = pick("1|2|2|3|3|3") + 0
    for (level = 1; level <= depth; level++)
        if (chance(70) || (level == depth && !indices))
            indices = indices (indices ? ", " : "") index_name[level]
    perfect = chance(40)
    oat("install unroll (" indices ") region start")
    oat("name " name)
    allocate()
    oat("varied (" indices ") from 1 to 3")
    if (threaded)
        parallel(perfect && depth > 1)
    unrolled_nest(1, depth)
    oat("install unroll (" indices ") region end")
}

# Threads get a dimension each only if the last index picks the element too, so those stay 2 deep.
function fusion_region(name,    depth, level) {
    depth = threaded ? 2 : pick("2|3|3") + 0
    oat("install LoopFusionSplit region start")
    oat("name " name)
    allocate()
    if (threaded)
        parallel(1)
    for (level = 1; level <= depth; level++) {
        open_loop(level)
        if (level < depth && risk(15))
            work(level, "d")
    }
    oat("SplitPointCopyDef region start")
    statement((declarer && chance(50) ? "const double " (copied = "q") : copied = "s") " = " operand(depth))
    oat("SplitPointCopyDef region end")
    work(depth, "c")
    statement(update(depth, "c", copied))
    oat("SplitPoint (" (depth == 3 ? "i, j, k" : "i, j") ")")
    if (!risk(10))
        oat("SplitPointCopyInsert")
    work(depth, "d")
    statement(update(depth, "d", copied))
    if (threaded)
        statement("visits = visits + 1")
    for (level = depth; level >= 1; level--) {
        close_loop()
        if (level > 1 && risk(15))
            work(level - 1, "d")
    }
    oat("install LoopFusionSplit region end")
}

function c_head(name,    type, shape, qualifier, list, v) {
    type = pick("int|int|long|unsigned|size_t")
    declarer = chance(50) ? type " " : ""
    qualifier = layout == "restrict" ? "restrict " : ""
    shape = layout == "rows" ? "double **@" : layout == "matrix" ? "double @[][ld]" : "double *" qualifier "@"
    for (v = 1; v <= 4; v++) {
        list = list ", " shape
        sub(/@/, substr("abcd", v, 1), list)
    }
    put("static void " name "(" type " n, " type " m, " type " p, " type " by, " type " ld" list \
        ", double *" qualifier "x, double *" qualifier "y, const int *map)\n{")
    statement(declarer ? "const int i0 = 0, j0 = 0, k0 = 0" : type " i = 21, j = 22, k = 23")
    statement("double r = 0.5, s = 0.25, t = 0.125")
    statement("int visits = 0")
}

function fortran_head(name,    shape) {
    put("subroutine " name "(n, m, p, by, ld, a, b, c, d, x, y, map)")
    put("integer :: n, m, p, by, ld, map(0:*), i, j, k, visits")
    shape = layout == "flat" ? "(0:*)" : "(0:ld - 1, 0:*)"
    put("real(8)" (layout == "target" ? ", target" : "") " :: a" shape ", b" shape ", c" shape ", d" shape ", x(0:*), y(0:*)")
    put("real(8) :: r, s, t")
    put("i = 21; j = 22; k = 23; visits = 0")
    put("r = 0.5; s = 0.25; t = 0.125")
}

function kernel(number,    name) {
    name = "nest" number
    layout = pick(either("flat|flat|matrix|rows|restrict", "flat|matrix|matrix|target"))
    threaded = !wild && chance(30)
    has_row = summing = unchecked = 0
    if (is_c)
        c_head(name)
    else
        fortran_head(name)
    if (chance(30))
        fusion_region(name)
    else
        unroll_region(name)
    statement(either("", "call ") "leave(" (declarer ? "i0, j0, k0" : "i, j, k") ", visits, r, s, t)")
    put(either("}", "end subroutine"))

    # Calls may overlap their arrays, unless that is a race, or forbidden and beyond the check.
    overlaps = threaded || layout == "restrict" || (!is_c && (unchecked || optimised) && layout != "target") ? 1 : 5
    overlaps += overlaps > 1 && (layout == "flat" || layout == "rows")
    calls[number] = either("RUN(" name ", " overlaps ", " (layout == "restrict" ? "flat" : layout) ");",
                           "call run(" name ", " number ", " overlaps ")")
}

BEGIN {
    is_c = form == "c"
    seed = seed * 7919 + length(form) * 31 + wild + (form == "f")
    split("i j k", index_name, " ")
    split("n m p", size_name, " ")
    put(either("#include \"driver.inc\"", "module nests"))
    if (!is_c) {
        put("use driver")
        put("implicit none")
        put("contains")
    }
    for (number = 1; number <= count; number++)
        kernel(number)
    put(either("int main(void)\n{", "end module"))
    if (!is_c)
        put("use nests")
    for (number = 1; number <= count; number++)
        put(calls[number])
    put(either("}", "end"))
}
