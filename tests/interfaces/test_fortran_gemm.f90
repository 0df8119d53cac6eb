! The dense products, written as a caller of BLAS would write them. Whole numbers keep them exact.
program test_fortran_gemm
    use spkernels
    implicit none (type, external)
    integer, parameter :: m = 3, n = 4, k = 5, count = 2
    real(c_double) :: a(m, k, count), b(k, n, count), ab(m, n)
    integer :: i

    a = reshape([(mod(7 * i, 11) - 5, i = 1, size(a))], shape(a))
    b = reshape([(mod(5 * i, 13) - 6, i = 1, size(b))], shape(b))
    ab = matmul(a(:, :, 1), b(:, :, 1))

    call test_letters('No transpose', 'c')
    call test_submatrices()
    call test_batches()
    call test_plans()
    call test_refusals()
    print '(a)', 'Fortran matmul: passed'

contains

    include 'checks.inc'

    logical function zero(difference)
        real(c_double), intent(in) :: difference(:, :)
        zero = all(abs(difference) <= 0)
    end function

    ! Dummy and allocatable characters are the ones that a by-value interface would garble.
    subroutine test_letters(plain, conjugate)
        character(*), intent(in) :: plain
        character, intent(in) :: conjugate
        character(:), allocatable :: word
        real(c_double) :: c(m, n)
        real(c_float) :: single(m, n)
        word = 'Transpose'
        c = 1
        call ok(spk_dgemm(plain, conjugate, m, n, k, 2d0, a, m, transpose(b(:, :, 1)), n, 3d0, &
            c, m))
        call check(zero(c - 2 * ab - 3), 'dgemm')
        single = 1
        call ok(spk_sgemm(word, 'n', m, n, k, 2.0, real(transpose(a(:, :, 1))), k, real(b), k, &
            3.0, single, m))
        call check(zero(single - 2 * ab - 3), 'sgemm')
        call ok(spk_dgemm('N', 'N', m, n, k, 0d0, lda=m, ldb=k, beta=2d0, c=c, ldc=m))
        call check(zero(c - 4 * ab - 6), 'no operands')
    end subroutine

    subroutine test_submatrices()
        real(c_double) :: c(m, n), expected(m, n), flat(m * n)
        c = 9
        expected = 9
        expected(2:, 3:) = matmul(a(2:, 3:, 1), b(2:4, 2:3, 2))
        call ok(spk_dgemm('N', 'N', 2, 2, 3, 1d0, a(2, 3, 1), m, b(2, 2, 2), k, 0d0, c(2, 3), m))
        call check(zero(c - expected), 'an element starts a submatrix')
        flat = 0
        call ok(spk_dgemm('N', 'N', m, n, k, 1d0, [a], m, [b], k, 0d0, flat, m))
        call check(zero(reshape(flat, shape(ab)) - ab), 'rank one')
    end subroutine

    subroutine test_batches()
        integer(c_int64_t), parameter :: shared = 0, each_a = m * k, each_b = k * n, each_c = m * n
        real(c_double) :: c(m, n, count)
        real(c_float) :: single(m, n, count)
        c = 1
        single = 1
        call ok(spk_dgemm_batch('N', 'N', m, n, k, 2d0, a, m, each_a, b, k, each_b, 3d0, c, m, &
            each_c, count))
        call ok(spk_sgemm_batch('N', 'N', m, n, k, 2.0, real(a), m, shared, real(b), k, each_b, &
            3.0, single, m, each_c, count))
        do i = 1, count
            call check(zero(c(:, :, i) - 2 * matmul(a(:, :, i), b(:, :, i)) - 3), 'dgemm_batch')
            call check(zero(single(:, :, i) - 2 * matmul(a(:, :, 1), b(:, :, i)) - 3), &
                'sgemm_batch')
        end do
    end subroutine

    subroutine test_plans()
        type(spk_gemm) :: plan
        type(spk_gemm_info) :: info
        real(c_double) :: c(m, n)
        real(c_float) :: single(m, n)
        c = 1
        call ok(spk_dgemm_plan('N', 'N', m, n, k, 2d0, m, k, 3d0, m, plan))
        call ok(spk_gemm_set_threads(plan, 1))
        call ok(spk_gemm_choose(plan, 'gemm_driver  ', 'pack-both  '))
        call ok(spk_gemm_tune(plan, 1))
        call ok(spk_gemm_get_info(plan, info))
        call check(info%driver == 'pack-both' .and. len_trim(info%variant) > 0 .and. &
            index(info%variant // info%split, c_null_char) == 0 .and. info%threads == 1, 'info')
        call ok(spk_dgemm_run(plan, a, b, c))
        call check(zero(c - 2 * ab - 3), 'dgemm_run')
        call spk_gemm_destroy(plan)

        single = 1
        call ok(spk_sgemm_plan('N', 'T', m, n, k, 2.0, m, n, 3.0, m, plan))
        call ok(spk_sgemm_run(plan, real(a), real(transpose(b(:, :, 1))), single))
        call check(zero(single - 2 * ab - 3), 'sgemm_run')
        call spk_gemm_destroy(plan)
    end subroutine

    subroutine test_refusals()
        real(c_double) :: c(m, n)
        c = 1
        call check(spk_dgemm('N', '', m, n, k, 1d0, a, m, b, k, 0d0, c, m) == &
            SPK_INVALID_ARGUMENT, 'an empty word')
        call check(index(spk_last_error(), 'transb') > 0 .and. zero(c - 1), 'transb is named')
    end subroutine
end program
