! A block size chosen by a model of its cost, with nothing timed.
program estimate
    implicit none
    integer, parameter :: n = 4096
    double precision :: x(n), total
    integer :: block, first

    call random_number(x)
    block = 8
    total = 0
    ! The rounding error of a blocked sum grows with the length of a block, and with their number.
    !OAT$ dynamic variable (block) region start
    !OAT$ name Sum
    !OAT$ varied (block) from 8 to 256 step 8
    !OAT$ according estimated
    !OAT$   block + dble(n) / block
    do first = 1, n, block
        total = total + sum(x(first:min(first + block - 1, n)))
    end do
    !OAT$ dynamic variable (block) region end
    print '(a, f6.4)', 'mean ', total / n
    if (abs(total - sum(x)) > 1d-9) error stop 'wrong answer'
end program
