! The OAT_ names for Fortran, in fixed or free form: include 'OAT.h'.
! "use spkernels" gives the same names. C has <spkernels/oat.h>.
!
! Each constant is used in a declaration, so that none is reported as
! unused.
      integer(selected_int_kind(9)) OAT_ALL, OAT_AllRoutines
      integer(kind(OAT_ALL)) OAT_INSTALL, OAT_InstallRoutines
      integer(kind(OAT_ALL)) OAT_STATIC, OAT_StaticRoutines
      integer(kind(OAT_ALL)) OAT_DYNAMIC, OAT_DynamicRoutines
      parameter (OAT_ALL = 0, OAT_AllRoutines = OAT_ALL)
      parameter (OAT_INSTALL = OAT_AllRoutines + 1)
      parameter (OAT_InstallRoutines = OAT_INSTALL)
      parameter (OAT_STATIC = OAT_InstallRoutines + 1)
      parameter (OAT_StaticRoutines = OAT_STATIC)
      parameter (OAT_DYNAMIC = OAT_StaticRoutines + 1)
      parameter (OAT_DynamicRoutines = OAT_DYNAMIC)

      integer(kind(OAT_ALL)) OAT_STARTTUNESIZE, OAT_ENDTUNESIZE
      integer(kind(OAT_ALL)) OAT_SAMPDIST, OAT_DEBUG, OAT_NUMPROCS
      integer(kind(OAT_ALL)) OAT_MAXSAMPITER, OAT_MYID, OAT_NPROCS
      integer(kind(OAT_ALL)) OAT_RESERVED(OAT_DynamicRoutines + 5)
      common /spk_oat/ OAT_STARTTUNESIZE, OAT_ENDTUNESIZE, OAT_SAMPDIST
      common /spk_oat/ OAT_DEBUG, OAT_NUMPROCS, OAT_MAXSAMPITER
      common /spk_oat/ OAT_MYID, OAT_NPROCS, OAT_RESERVED
