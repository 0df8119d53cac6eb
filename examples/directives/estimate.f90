! A method chosen by a model of its cost, with nothing timed.
program estimate
    implicit none
    integer, parameter :: n = 4000
    integer :: x(n), window(n), width, i

    x = [(i, i=1, n)]
    do width = 30, 1, -1
        ! The sum of each `width` neighbours: one by one, or from the sum before.
        !OAT$ dynamic select region start
        !OAT$ name Window
        !OAT$ select sub region start
        !OAT$ according estimated n * width
        do i = width, n
            window(i) = sum(x(i - width + 1:i))
        end do
        !OAT$ select sub region end
        !OAT$ select sub region start
        !OAT$ according estimated
        !OAT$   3 * n + width
        window(width) = sum(x(:width))
        do i = width + 1, n
            window(i) = window(i - 1) + x(i) - x(i - width)
        end do
        !OAT$ select sub region end
        !OAT$ dynamic select region end
        if (2*window(n) /= width*(2*n - width + 1)) error stop 'wrong answer'
    end do
    print '(a)', 'every sum is right'
end program
