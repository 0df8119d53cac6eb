integer :: nx, ny, nz, status
type(spk_grid) :: grid
real :: dt, gx(4), gy(4), gz(4)
real, dimension(4, 4, 4) :: sxx, syy, szz, sxy, sxz, syz, lambda, mu
real, dimension(4, 4, 4) :: dxvx, dyvy, dzvz, dxvy, dyvx, dxvz, dzvx, dyvz, dzvy
