! The stress update of a seismic wave code, whose loops may be fused, split, or both.
program stress
    implicit none
    integer, parameter :: n = 24, steps = 4
    real, dimension(n, n, n), save :: lambda, mu, dxvx, dyvy, dzvz, exy, exz, eyz
    real, dimension(n, n, n), save :: sxx = 0, syy = 0, szz = 0, sxy = 0, sxz = 0, syz = 0
    real :: damping(n), error
    integer :: step

    lambda = 1
    mu = 1
    damping = 1
    call random_number(dxvx)
    call random_number(dyvy)
    call random_number(dzvz)
    exy = dxvx
    exz = dyvy
    eyz = dzvz
    !OAT$ call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
    do step = 1, steps
        call update_stress(n, n, n, 1.0 / steps)
    end do
    error = maxval(abs(sxx + syy + szz - 5 * (dxvx + dyvy + dzvz)) &
        + abs(sxy + sxz + syz - exy - exz - eyz))
    print '(a, es8.1)', 'error ', error
    if (error > 1e-4) error stop 'wrong answer'

contains

    subroutine update_stress(nx, ny, nz, dt)
        integer, intent(in) :: nx, ny, nz
        real, intent(in) :: dt
        integer :: i, j, k
        real :: rigidity, q, bulk
        !OAT$ install LoopFusionSplit region start
        !OAT$ name Stress
        do k = 1, nz
            do j = 1, ny
                do i = 1, nx
                    !OAT$ SplitPointCopyDef region start
                    rigidity = mu(i, j, k) * dt
                    q = damping(i) * damping(j) * damping(k)
                    !OAT$ SplitPointCopyDef region end
                    bulk = lambda(i, j, k) * dt * (dxvx(i, j, k) + dyvy(i, j, k) + dzvz(i, j, k))
                    sxx(i, j, k) = (sxx(i, j, k) + bulk + 2 * rigidity * dxvx(i, j, k)) * q
                    syy(i, j, k) = (syy(i, j, k) + bulk + 2 * rigidity * dyvy(i, j, k)) * q
                    szz(i, j, k) = (szz(i, j, k) + bulk + 2 * rigidity * dzvz(i, j, k)) * q
                    !OAT$ SplitPoint (k, j, i)
                    !OAT$ SplitPointCopyInsert
                    sxy(i, j, k) = (sxy(i, j, k) + rigidity * exy(i, j, k)) * q
                    sxz(i, j, k) = (sxz(i, j, k) + rigidity * exz(i, j, k)) * q
                    syz(i, j, k) = (syz(i, j, k) + rigidity * eyz(i, j, k)) * q
                end do
            end do
        end do
        !OAT$ install LoopFusionSplit region end
    end subroutine
end program
