! The naive matrix product, unrolled 1 to 8 times and tuned ahead of its first call.
!
!     spk translate matmul.f90 -o tuned.f90 && gfortran -O3 -I/usr/local/include tuned.f90 -lspkernels
program tuned_product
    implicit none
    integer, parameter :: order = 81
    double precision, save :: a(order, order), b(order, order), c(order, order)

    call random_number(a)
    call random_number(b)
    c = 0
    !OAT$ call OAT_BPset("n")
    !OAT$ OAT_STARTTUNESIZE = 32
    !OAT$ OAT_ENDTUNESIZE = 64
    !OAT$ OAT_SAMPDIST = 32
    !OAT$ call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
    call multiply(order, a, b, c)
    print '(a, es8.1)', 'error ', maxval(abs(c - matmul(a, b)))
    if (maxval(abs(c - matmul(a, b))) > 1d-11) error stop 'wrong answer'

contains

    subroutine multiply(n, a, b, c)
        integer, intent(in) :: n
        double precision, intent(in) :: a(n, n), b(n, n)
        double precision, intent(inout) :: c(n, n)
        integer :: i, j, k
        !OAT$ install unroll (i) region start
        !OAT$ name MyMatMul
        !OAT$ varied (i) from 1 to 8
        do i = 1, n
            do j = 1, n
                do k = 1, n
                    c(i, j) = c(i, j) + a(i, k) * b(k, j)
                end do
            end do
        end do
        !OAT$ install unroll (i) region end
    end subroutine
end program
