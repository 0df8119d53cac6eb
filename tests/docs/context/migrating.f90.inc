integer :: n, status, indexL(0:2), itemL(1), indexU(0:2), itemU(1)
double precision :: D(2), AL(1), AU(1), B(2), X(2)
