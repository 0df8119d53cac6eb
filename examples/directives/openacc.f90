! A matrix product, on the CPU or under OpenACC, whichever is faster with the transfers counted.
!
!     spk translate openacc.f90 -o tuned.f90
!     gfortran -O3 -fopenacc -I/usr/local/include tuned.f90 -lspkernels
program offloaded_product
    implicit none
    integer, parameter :: order = 48
    double precision, save :: a(order, order), b(order, order), c(order, order)

    call random_number(a)
    call random_number(b)
    !OAT$ call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
    call multiply(order, a, b, c)
    print '(a, es8.1)', 'error ', maxval(abs(c - matmul(a, b)))
    if (maxval(abs(c - matmul(a, b))) > 1d-11) error stop 'wrong answer'

contains

    subroutine multiply(n, a, b, c)
        integer, intent(in) :: n
        double precision, intent(in) :: a(n, n), b(n, *)
        double precision, intent(out) :: c(n, n)
        double precision :: total
        integer :: i, j, k
        !OAT$ install unroll (k) region start
        !OAT$ name Product
        !OAT$ varied (k) from 1 to 4
        !OAT$ allocate (auto)
        !OAT$ parameter (bp n, in b(n, n))
        do j = 1, n
            do i = 1, n
                total = 0
                do k = 1, n
                    total = total + a(i, k) * b(k, j)
                end do
                c(i, j) = total
            end do
        end do
        !OAT$ install unroll (k) region end
    end subroutine
end program
