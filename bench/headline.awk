# Draws the README's plot from the manual's tables, with a dot for each speed-up. It times nothing.
#
#     awk -f bench/headline.awk docs/*.md >docs/speed-ups.svg

# A row of the plot takes one column of the tables under a heading, in the lines that match.
function row(label, peer, page, heading, column, lines) {
    rows++
    labels[rows] = label; peers[rows] = peer; pages[rows] = "docs/" page
    headings[rows] = heading; columns[rows] = column; filters[rows] = lines
}

function x_of(ratio) {
    return LEFT + (RIGHT - LEFT) * log(ratio / LOWEST) / log(HIGHEST / LOWEST)
}

function text(x, y, style, words) {
    printf "<text x=\"%.0f\" y=\"%.0f\" %s>%s</text>\n", x, y, style, words
}

function draw_axis(bottom,    tick, x) {
    printf "<rect x=\"%d\" y=\"%d\" width=\"%.0f\" height=\"%d\" fill=\"#fdf0e7\"/>\n", \
        LEFT, TOP, x_of(1) - LEFT, bottom - TOP
    for (tick = 0.25; tick < HIGHEST; tick *= 2) {
        x = x_of(tick)
        printf "<path d=\"M%.0f %dV%d\" stroke=\"%s\"/>\n", x, TOP, bottom, tick == 1 ? "#222" : "#ddd"
        text(x, bottom + 17, "text-anchor=\"middle\"", tick "×")
    }
    text(x_of(1) - 8, TOP - 8, "text-anchor=\"end\" fill=\"" LOSS "\"", "the peer is faster")
    text(x_of(1) + 8, TOP - 8, "fill=\"" WIN "\"", "libspkernels is faster")
}

function draw_row(r, y,    i) {
    text(12, y - 2, "font-weight=\"bold\"", labels[r])
    text(12, y + 13, "font-size=\"12\" fill=\"#555\"", "against " peers[r])
    for (i = 1; i <= count[r]; i++)
        printf "<circle cx=\"%.1f\" cy=\"%d\" r=\"4.5\" fill=\"%s\" fill-opacity=\"0.7\"/>\n", \
            x_of(ratios[r, i]), y + (count[r] > 6 ? 5 * (i % 3 - 1) : 0), ratios[r, i] < 1 ? LOSS : WIN
}

BEGIN {
    FS = " *[|] *"
    LEFT = 370; RIGHT = 850; TOP = 30; PITCH = 38; LOWEST = 0.2; HIGHEST = 110
    WIN = "#0072b2"; LOSS = "#c44e00"
    row("Solves, large systems", "the best of BoomerAMG, GAMG and CG", "performance.md", "Large systems", "Speed-up")
    row("Solves, SuiteSparse matrices", "the best of PETSc's and Eigen's CG", "performance.md", "Real systems", "Speed-up")
    row("The same solves", "CHOLMOD, a direct solver, on one core", "performance.md", "Real systems", "Over CHOLMOD")
    row("Sparse products", "the best of MKL, Eigen, librsb and a loop", "spmv.md", "Speed", "Speed-up", "[0-9] (µs|ms)")
    row("The same, with AVX2", "the same", "spmv.md", "Speed", "With AVX2")
    row("Dense products, group means", "the best of OpenBLAS, BLIS, MKL and libxsmm", "matmul.md", "Speed", "Double", "the best|libxsmm")
    row("Dense products, worst shapes", "the same", "matmul.md", "Speed", "Lowest ratio")
    row("Elastic waves", "Devito, and pass-by-pass C", "waves.md", "Speed", "Our speed-up")
    row("Jacobi sweeps", "sweep and copy", "performance.md", "Jacobi sweeps", "Speed-up")
}

/^#+ / { heading = $0 }

!/^\|/ { split("", field_of); in_table = 0; next }

!in_table++ { for (i = 2; i < NF; i++) field_of[$i] = i; next }

{
    for (r = 1; r <= rows; r++)
        if (FILENAME == pages[r] && index(heading, headings[r]) && columns[r] in field_of &&
            $0 ~ filters[r] && $field_of[columns[r]] + 0 > 0)
            ratios[r, ++count[r]] = $field_of[columns[r]] + 0
}

END {
    bottom = TOP + rows * PITCH
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" %s>\n", RIGHT + 12, bottom + 28, \
        "font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\""
    print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
    draw_axis(bottom)
    for (r = 1; r <= rows; r++) {
        if (!count[r]) {
            print pages[r] " has no column \"" columns[r] "\" under \"" headings[r] "\"" > "/dev/stderr"
            exit 1
        }
        draw_row(r, TOP + (r - 0.5) * PITCH)
    }
    print "</svg>"
}
