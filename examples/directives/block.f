c     The block size of a transposition, from a parabola fitted to six
c     samples. Fixed form, with the OAT_ names as plain statements.
      program blocks
      implicit none
      include 'OAT.h'
      integer m
      parameter (m = 300)
      double precision a(m, m), b(m, m)
      save a, b

      call random_number(a)
      b = 1
      OAT_STARTTUNESIZE = 100
      OAT_ENDTUNESIZE = 300
      OAT_SAMPDIST = 100
      call OAT_BPset('n')
      call OAT_ATexec(OAT_STATIC, OAT_StaticRoutines)
      call addtr(m, a, b)
      if (maxval(abs(b - 1 - transpose(a))) .gt. 1d-15) stop 1
      print *, 'right'
      end

      subroutine addtr(n, a, b)
      implicit none
      integer n, mb, ib, i, j
      double precision a(n, *), b(n, *)

      mb = 4
!OAT$ static variable (mb) region start
!OAT$ name Transpose
!OAT$ varied (mb) from 4 to 128 step 4
!OAT$ fitting least-squares 2 sampled (4, 8, 16, 32, 64, 128)
      do 30 ib = 1, n, mb
         do 20 j = 1, n
            do 10 i = ib, min(ib + mb - 1, n)
               b(i, j) = b(i, j) + a(j, i)
   10       continue
   20    continue
   30 continue
!OAT$ static variable (mb) region end
      end
