! libspkernels for Fortran 2018. The C headers in spkernels/ document each name.
!
! What C may give as NULL is optional here, and strings are Fortran strings. This file is compiled
! into the library, which C programs link without a Fortran runtime: so it does no input or output,
! allocates nothing, and does without trim(), // and the comparison of strings.
module spkernels
    use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_f_pointer, c_funloc, &
        c_float, c_funptr, c_int, c_int64_t, c_loc, c_null_char, c_null_funptr, c_null_ptr, c_ptr, &
        c_signed_char, c_size_t
    implicit none (type, external)
    private :: to_c, from_c, length_of, initial, address_of, damping_of

    integer(c_int), parameter :: SPK_MAX_ROWS = 1000000000
    integer(c_int64_t), parameter :: SPK_MAX_ENTRIES = 16000000000_c_int64_t
    integer(c_int64_t), parameter :: SPK_MAX_CELLS = 100000000000_c_int64_t

    enum, bind(C)
        enumerator :: SPK_OK = 0, SPK_NOT_CONVERGED, SPK_STAGNATED, SPK_NOT_POSITIVE_DEFINITE, &
            SPK_NOT_SYMMETRIC, SPK_INCONSISTENT, SPK_NOT_FINITE, SPK_INVALID_ARGUMENT, &
            SPK_OUT_OF_MEMORY, SPK_STOPPED, SPK_TOO_LARGE, SPK_IO_ERROR, SPK_BAD_FILE, &
            SPK_UNSUPPORTED, SPK_DEVICE_ERROR
        enumerator :: SPK_DEVICE_AUTO = 0, SPK_DEVICE_CPU, SPK_DEVICE_GPU
        enumerator :: SPK_ONE_BASED = 1, SPK_SYMMETRIC = 2, SPK_COLUMN_MAJOR = 4
        enumerator :: ICCG_ORDER_AUTO = 0, ICCG_ORDER_NATURAL, ICCG_ORDER_MC, ICCG_ORDER_CM, &
            ICCG_ORDER_RCM, ICCG_ORDER_CMRCM, ICCG_ORDER_SUBDOMAINS, &
            ICCG_ORDER_PIPELINE, ICCG_ORDER_BMC
        enumerator :: ICCG_LAYOUT_AUTO = 0, ICCG_LAYOUT_COALESCED, ICCG_LAYOUT_SEQUENTIAL
        enumerator :: ICCG_FACTOR_AUTO = 0, ICCG_FACTOR_IC0, ICCG_FACTOR_DIC, ICCG_FACTOR_SSOR, &
            ICCG_FACTOR_RMIC, ICCG_FACTOR_JACOBI, ICCG_FACTOR_ICT, ICCG_FACTOR_ICK, &
            ICCG_FACTOR_BDIC, ICCG_FACTOR_DEFLATED
        enumerator :: ICCG_FORMAT_AUTO = 0, ICCG_FORMAT_CRS, ICCG_FORMAT_ELL, ICCG_FORMAT_SELL, &
            ICCG_FORMAT_SELL_RUNS, ICCG_FORMAT_PANEL
        enumerator :: ICCG_FORM_AUTO = 0, ICCG_FORM_PLAIN, ICCG_FORM_EISENSTAT
        enumerator :: ICCG_PRECISION_AUTO = 0, ICCG_PRECISION_DOUBLE, ICCG_PRECISION_MIXED
        enumerator :: ICCG_STOP_ERROR = 0, ICCG_STOP_RTOL, ICCG_STOP_ATOL, ICCG_STOP_REDUCTION, &
            ICCG_STOP_MAX_ITERATIONS, ICCG_STOP_STAGNATION, ICCG_STOP_MONITOR
        enumerator :: SPK_VX = 0, SPK_VY, SPK_VZ, SPK_SXX, SPK_SYY, SPK_SZZ, SPK_SXY, SPK_SXZ, &
            SPK_SYZ
        enumerator :: SPK_KUPPER = 0, SPK_RICKER, SPK_SAMPLED
    end enum

    ! spkernels/stress.h
    enum, bind(C)
        enumerator :: SPK_SHEAR_HARMONIC = 0, SPK_SHEAR_LOCAL
        enumerator :: SPK_STRESS_AUTO = 0, SPK_STRESS_FUSED, SPK_STRESS_SPLIT_I, &
            SPK_STRESS_SPLIT_J, SPK_STRESS_SPLIT_K, SPK_STRESS_SPLIT_I_COLLAPSE_KJ, &
            SPK_STRESS_COLLAPSE_KJI, SPK_STRESS_COLLAPSE_KJ, SPK_STRESS_REORDERED, &
            SPK_STRESS_BLOCKED
        enumerator :: SPK_ALONG_X = 0, SPK_ALONG_Y, SPK_ALONG_Z
        enumerator :: SPK_FORWARD = 0, SPK_BACKWARD
    end enum

    ! spkernels/profile.h
    integer(c_int), parameter :: SPK_PROFILE_MAX_NAME = 255, SPK_PROFILE_MAX_DEPTH = 128, &
        SPK_PROFILE_MAX_COUNTERS = 8
    enum, bind(C)
        enumerator :: SPK_PROFILE_AUTO = 0, SPK_PROFILE_TABLE, SPK_PROFILE_CSV, SPK_PROFILE_JSON
    end enum
    type, bind(C) :: spk_profile_resources
        real(c_double) :: registers, static_shared_bytes, dynamic_shared_bytes, occupancy
    end type

    ! Each handle has its own type, so that the wrong one does not compile. A struct of one pointer
    ! is passed as the pointer would be.
    type, bind(C) :: spk_matrix
        type(c_ptr) :: address = c_null_ptr
    end type

    type, bind(C) :: iccg_solver
        type(c_ptr) :: address = c_null_ptr
    end type

    type, bind(C) :: spk_gemm
        type(c_ptr) :: address = c_null_ptr
    end type

    type, bind(C) :: spk_wave
        type(c_ptr) :: address = c_null_ptr
    end type

    type, bind(C) :: spk_matrix_info
        integer(c_int) :: rows = 0, cols = 0
        integer(c_int64_t) :: entries = 0
        integer(c_int64_t) :: first_row = 0, total_rows = 0, total_entries = 0
        integer(c_int64_t) :: reserved(3) = 0
    end type

    ! These are laid out as in C, but bind(C) would not allow a string.
    type :: spk_spmv_plan
        sequence
        character(32) :: variant = ''
        integer(c_int) :: threads = 0, tuned = 0
        integer(c_int64_t) :: bytes = 0
        integer(c_int64_t) :: reserved(6) = 0
    end type

    type :: spk_gemm_info
        sequence
        character(32) :: variant = '', driver = '', split = ''
        integer(c_int) :: mc = 0, nc = 0, kc = 0, threads = 0, tuned = 0
        integer(c_int64_t) :: reserved(6) = 0
    end type

    type :: spk_wave_info
        sequence
        character(32) :: variant = ''
        integer(c_int) :: columns = 0, rows = 0, planes = 0, steps = 0, threads = 0, tuned = 0
        integer(c_int64_t) :: step = 0, bytes = 0, halo = 0, device_bytes = 0
        integer(c_int64_t) :: reserved(4) = 0
    end type

    type, bind(C) :: spk_wave_model
        integer(c_int) :: nx = 0, ny = 0, nz = 0, sponge_width = 0
        real(c_float) :: dx = 0, dy = 0, dz = 0, dt = 0
        type(c_ptr) :: density = c_null_ptr, lambda = c_null_ptr, mu = c_null_ptr
        type(c_ptr) :: quality = c_null_ptr
        real(c_float) :: reference_frequency = 0
        integer(c_int) :: free_surface = 0, threads = 0, device = 0
        integer(c_int64_t) :: reserved(8) = 0
    end type

    type, bind(C) :: spk_wave_source
        real(c_double) :: x = 0, y = 0, z = 0, moment(6) = 0, force(3) = 0
        integer(c_int) :: wavelet = 0, sample_count = 0
        real(c_double) :: start = 0, duration = 0, frequency = 0, interval = 0
        type(c_ptr) :: samples = c_null_ptr
        integer(c_int64_t) :: reserved(4) = 0
    end type

    type, bind(C) :: spk_grid
        integer(c_int) :: lower(3) = 0, upper(3) = 0, first(3) = 0, last(3) = 0
        integer(c_int64_t) :: row_stride = 0, plane_stride = 0
        integer(c_int) :: threads = 0
        integer(c_int64_t) :: reserved(4) = 0
    end type

    type, bind(C) :: spk_stress_options
        integer(c_int) :: form = 0, variant = 0
        integer(c_int64_t) :: reserved(4) = 0
    end type

    type, bind(C) :: spk_stress_info
        integer(c_int) :: variant = 0, rows = 0, ahead = 0, threads = 0, tuned = 0
        integer(c_int64_t) :: reserved(4) = 0
    end type

    ! The procedures here take the members of these three as arguments, which keeps them typed.
    type, bind(C) :: spk_damping
        type(c_ptr) :: gx = c_null_ptr, gy = c_null_ptr, gz = c_null_ptr, q = c_null_ptr
        integer(c_int64_t) :: reserved(2) = 0
    end type

    type, bind(C) :: spk_stress_arrays
        type(c_ptr) :: sxx = c_null_ptr, syy = c_null_ptr, szz = c_null_ptr
        type(c_ptr) :: sxy = c_null_ptr, sxz = c_null_ptr, syz = c_null_ptr
        type(c_ptr) :: dxvx = c_null_ptr, dyvy = c_null_ptr, dzvz = c_null_ptr
        type(c_ptr) :: dxvy = c_null_ptr, dyvx = c_null_ptr, dxvz = c_null_ptr
        type(c_ptr) :: dzvx = c_null_ptr, dyvz = c_null_ptr, dzvy = c_null_ptr
        type(c_ptr) :: lambda = c_null_ptr, mu = c_null_ptr
        integer(c_int64_t) :: reserved(4) = 0
    end type

    type, bind(C) :: spk_velocity_arrays
        type(c_ptr) :: vx = c_null_ptr, vy = c_null_ptr, vz = c_null_ptr
        type(c_ptr) :: dxsxx = c_null_ptr, dysyy = c_null_ptr, dzszz = c_null_ptr
        type(c_ptr) :: dysxy = c_null_ptr, dzsxz = c_null_ptr, dxsxy = c_null_ptr
        type(c_ptr) :: dzsyz = c_null_ptr, dxsxz = c_null_ptr, dysyz = c_null_ptr
        type(c_ptr) :: density = c_null_ptr
        integer(c_int64_t) :: reserved(4) = 0
    end type

    type, bind(C) :: spk_jacobi_stencil
        integer(c_int) :: ni = 0, nj = 0, nk = 0
        type(c_ptr) :: a(4) = c_null_ptr, b(3) = c_null_ptr, c(3) = c_null_ptr
        type(c_ptr) :: bnd = c_null_ptr, source = c_null_ptr
        real(c_float) :: omega = 0
        integer(c_int) :: threads = 0
        integer(c_int) :: device = 0
        integer(c_int) :: reserved(7) = 0
    end type

    type, bind(C) :: iccg_options
        real(c_double) :: rtol = 0, atol = 0, reduction = 0
        integer(c_int) :: min_iterations = 0, max_iterations = 0
        integer(c_int) :: use_initial_guess = 0, history_length = 0
        type(c_ptr) :: history = c_null_ptr
        type(c_funptr) :: monitor = c_null_funptr
        type(c_ptr) :: monitor_data = c_null_ptr
        integer(c_int) :: threads = 0, reproducible = 0
        integer(c_int) :: ordering = 0, layout = 0, factor = 0, format = 0, form = 0, precision = 0
        integer(c_int) :: colors = 0, fill_level = 0
        real(c_double) :: relaxation = 0, drop_tolerance = 0
        type(c_ptr) :: null_space = c_null_ptr
        integer(c_int) :: null_vectors = 0, null_constants = 0, device = 0
        integer(c_int64_t) :: reserved(12) = 0
    end type

    type, bind(C) :: iccg_result
        integer(c_int) :: status = 0, stop = 0, iterations = 0, replans = 0
        real(c_double) :: residual = 0, initial_residual = 0, removed = 0, condition = 0
        integer(c_int) :: ordering = 0, layout = 0, factor = 0, format = 0, form = 0, precision = 0
        integer(c_int) :: colors = 0, stages = 0, threads = 0, tuned = 0, aggregates = 0
        integer(c_int) :: null_dimension = 0
        integer(c_int) :: device = 0
        real(c_double) :: shift = 0, relaxation = 0, balance = 0
        real(c_double) :: setup_seconds = 0, solve_seconds = 0
        integer(c_int64_t) :: reserved(12) = 0
    end type

    ! spkernels/footprint.h
    type, bind(C) :: spk_footprint
        type(c_ptr) :: address = c_null_ptr
    end type

    interface
        subroutine spk_footprint_add(footprint, array, written, element, bytes) bind(C)
            import
            type(spk_footprint), value :: footprint
            integer(c_int), value :: array, written, bytes
            type(*) :: element
        end subroutine

        subroutine spk_footprint_add_row(footprint, array, row, written, element, bytes) bind(C)
            import
            type(spk_footprint), value :: footprint
            integer(c_int), value :: array, written, bytes
            integer(c_int64_t), value :: row
            type(*) :: element
        end subroutine

        subroutine spk_footprint_add_axis(footprint, subscript, axis, stride, position) bind(C)
            import
            type(spk_footprint), value :: footprint
            integer(c_int), value :: subscript, axis
            integer(c_int64_t), value :: stride, position
        end subroutine

        integer(c_int) function spk_footprint_end(footprint) bind(C)
            import
            type(spk_footprint), value :: footprint
        end function
    end interface

    ! spkernels/region.h
    integer(c_int), parameter :: SPK_MAX_PARAMETERS = 12, SPK_MAX_VALUES = 4096

    enum, bind(C)
        enumerator :: SPK_MOMENT_INSTALL = 0, SPK_MOMENT_STATIC, SPK_MOMENT_DYNAMIC
        enumerator :: SPK_COST_TIME = 0, SPK_COST_REPORTED, SPK_COST_ESTIMATED
        enumerator :: SPK_SEARCH_AUTO = 0, SPK_SEARCH_EXHAUSTIVE, SPK_SEARCH_BY_PARAMETER, &
            SPK_SEARCH_LEAST_SQUARES, SPK_SEARCH_DSPLINE
        enumerator :: SPK_CHECK_NONE = 0, SPK_CHECK_BITS, SPK_CHECK_FLOAT, SPK_CHECK_DOUBLE
        enumerator :: SPK_SOURCE_DEFAULT = 0, SPK_SOURCE_EXPLORING, SPK_SOURCE_MEASURED, &
            SPK_SOURCE_RECORD, SPK_SOURCE_PIN
    end enum

    type, bind(C) :: spk_region
        type(c_ptr) :: address = c_null_ptr
    end type

    type, bind(C) :: spk_region_options
        integer(c_int) :: cost = 0, search = 0, order = 0, budget = 0, threads = 0, trace = 0
        real(c_double) :: tolerance = 0
        integer(c_int64_t) :: reserved(6) = 0
    end type

    type, bind(C) :: spk_run
        integer(c_int64_t) :: size = 0
        integer(c_int) :: value(SPK_MAX_PARAMETERS) = 0, rehearsal = 0, measured = 0
        real(c_double) :: cost = 0
        integer(c_int) :: wrong = 0, unmet = 0
        integer(c_int64_t) :: reserved(4) = 0
    end type

    type, bind(C) :: spk_region_info
        integer(c_int) :: source = 0, value(SPK_MAX_PARAMETERS) = 0, rejections = 0
        integer(c_int64_t) :: measurements = 0
        integer(c_int64_t) :: reserved(4) = 0
    end type

    ! spkernels/oat.h
    enum, bind(C)
        enumerator :: OAT_ALL = 0, OAT_INSTALL, OAT_STATIC, OAT_DYNAMIC
        enumerator :: OAT_AllRoutines = 0, OAT_InstallRoutines, OAT_StaticRoutines, &
            OAT_DynamicRoutines
    end enum

    ! These share their storage with C's and OAT.h's.
    integer(c_int), bind(C, name='spk_oat_'), target :: spki_oat(16)
    integer(c_int), pointer :: OAT_STARTTUNESIZE => spki_oat(1), OAT_ENDTUNESIZE => spki_oat(2), &
        OAT_SAMPDIST => spki_oat(3), OAT_DEBUG => spki_oat(4), OAT_NUMPROCS => spki_oat(5), &
        OAT_MAXSAMPITER => spki_oat(6), OAT_MYID => spki_oat(7), OAT_NPROCS => spki_oat(8)
    external :: OAT_ATexec, OAT_ATset, OAT_ATdel, OAT_BPset

    ! spkernels/site.h. Its strings end in a NUL: copying them would slow every call.
    type, bind(C) :: spk_site
        type(c_ptr) :: address = c_null_ptr
    end type

    type, bind(C) :: spk_visit
        type(spk_run) :: run
        integer(c_int) :: candidate = 0, surveying = 0, in_team = 0
        type(c_ptr) :: site = c_null_ptr, region = c_null_ptr, rehearsal = c_null_ptr
        integer(c_int64_t) :: reserved(4) = 0
    end type

    interface
        subroutine spk_site_enter(place, description, size, safe, visit) bind(C)
            import
            type(spk_site), intent(inout) :: place
            character(kind=c_char), intent(in) :: description(*)
            integer(c_int64_t), value :: size
            integer(c_int), value :: safe
            type(spk_visit), intent(inout) :: visit
        end subroutine

        integer(c_int) function spk_site_next(visit) bind(C)
            import
            type(spk_visit), intent(inout) :: visit
        end function

        subroutine spk_site_expect(regions) bind(C)
            import
            character(kind=c_char), intent(in) :: regions(*)
        end subroutine
    end interface

    abstract interface
        integer(c_int) function spk_constraint(value, size, data) bind(C)
            import
            integer(c_int), intent(in) :: value(*)
            integer(c_int64_t), value :: size
            type(c_ptr), value :: data
        end function

        subroutine spk_body(run, data) bind(C)
            import
            type(spk_run), intent(inout) :: run
            type(c_ptr), value :: data
        end subroutine
    end interface

    interface
        subroutine spk_region_destroy(region) bind(C)
            import
            type(spk_region), value :: region
        end subroutine

        integer(c_int) function spk_region_constrain(region, allows, data) bind(C)
            import
            type(spk_region), value :: region
            procedure(spk_constraint) :: allows
            type(c_ptr), value :: data
        end function

        integer(c_int) function spk_region_set_samples(region, count, values) bind(C)
            import
            type(spk_region), value :: region
            integer(c_int), value :: count
            integer(c_int), intent(in) :: values(*)
        end function

        ! With intent(out), every call would first copy the type's initial values into the run.
        integer(c_int) function spk_region_begin(region, size, run) bind(C)
            import
            type(spk_region), value :: region
            integer(c_int64_t), value :: size
            type(spk_run), intent(inout) :: run
        end function

        integer(c_int) function spk_region_end(region, run) bind(C)
            import
            type(spk_region), value :: region
            type(spk_run), intent(inout) :: run
        end function

        ! Pass c_loc(x). That makes x a target, as it must be: spk_region_end() writes to it.
        integer(c_int) function spk_region_protect(region, data, bytes, check) bind(C)
            import
            type(spk_region), value :: region
            type(c_ptr), value :: data
            integer(c_int64_t), value :: bytes
            integer(c_int), value :: check
        end function

        integer(c_int) function spk_region_rehearse(region, first, last, step) bind(C)
            import
            type(spk_region), value :: region
            integer(c_int64_t), value :: first, last, step
        end function

        integer(c_int) function spk_region_tune(region, first, last, step, body, data) bind(C)
            import
            type(spk_region), value :: region
            integer(c_int64_t), value :: first, last, step
            procedure(spk_body) :: body
            type(c_ptr), value :: data
        end function

        integer(c_int) function spk_region_get_info(region, size, info) bind(C)
            import
            type(spk_region), value :: region
            integer(c_int64_t), value :: size
            type(spk_region_info), intent(out) :: info
        end function
    end interface

    abstract interface
        integer(c_int) function iccg_monitor(data, rhs, iteration, residual) bind(C)
            import
            type(c_ptr), value :: data
            integer(c_int), value :: rhs, iteration
            real(c_double), value :: residual
        end function
    end interface

    ! spkernels/element.h and spkernels/capture.h
    integer(c_int), parameter :: SPK_CAPTURE_VERSION = 1, SPK_CAPTURE_MAX_ARGUMENTS = 256
    enum, bind(C)
        enumerator :: SPK_ELEMENT_BYTES = 0, SPK_ELEMENT_SIGNED, SPK_ELEMENT_UNSIGNED, &
            SPK_ELEMENT_REAL, SPK_ELEMENT_COMPLEX
        enumerator :: SPK_ACCESS_R = 1, SPK_ACCESS_W, SPK_ACCESS_RW
    end enum

    ! The name and the type are c_loc() of strings that end in a NUL.
    type, bind(C) :: spk_argument
        type(c_ptr) :: name = c_null_ptr, type = c_null_ptr
        integer(c_int) :: element = 0, size = 0, access = 0, is_array = 0
        integer(c_int64_t) :: count = 0
        type(c_ptr) :: data = c_null_ptr
        integer(c_int64_t) :: reserved(3) = 0
    end type

    type, bind(C) :: spk_capture_site
        integer(c_int64_t) :: calls = 0, wanted = 0, reserved(2) = 0
    end type

    type, bind(C) :: spk_capture
        type(c_ptr) :: address = c_null_ptr
    end type

    type, bind(C) :: spk_launch
        integer(c_int) :: grid(3) = 0, block(3) = 0
        integer(c_int64_t) :: shared = 0
        type(c_ptr) :: stream = c_null_ptr
        integer(c_int64_t) :: reserved(3) = 0
    end type

    ! Each is c_funloc() of a procedure with the interface of that name.
    type, bind(C) :: spk_capture_device
        type(c_funptr) :: wait = c_null_funptr, copy = c_null_funptr
        type(c_funptr) :: allocate = c_null_funptr, release = c_null_funptr
        integer(c_int64_t) :: reserved(4) = 0
    end type

    ! A reason is c_null_ptr, or c_loc() of a string that ends in a NUL.
    abstract interface
        type(c_ptr) function spk_capture_wait(stream) result(reason) bind(C)
            import
            type(c_ptr), value :: stream
        end function

        type(c_ptr) function spk_capture_copy(to, from, bytes, stream) result(reason) bind(C)
            import
            type(c_ptr), value :: to, from, stream
            integer(c_size_t), value :: bytes
        end function

        type(c_ptr) function spk_replay_allocate(memory, bytes) result(reason) bind(C)
            import
            type(c_ptr), intent(out) :: memory
            integer(c_size_t), value :: bytes
        end function

        subroutine spk_replay_release(memory) bind(C)
            import
            type(c_ptr), value :: memory
        end subroutine

        type(c_ptr) function spk_replay_launcher(arguments, launch, seconds) result(reason) bind(C)
            import
            type(spk_argument), intent(in) :: arguments(*)
            type(spk_launch), intent(in) :: launch
            real(c_double), intent(out) :: seconds
        end function

        subroutine spk_replay_kernel(arguments) bind(C)
            import
            type(spk_argument), intent(in) :: arguments(*)
        end subroutine

        integer(c_int) function spk_replay_check(arguments) bind(C)
            import
            type(spk_argument), intent(in) :: arguments(*)
        end function
    end interface

    interface
        integer(c_int) function spk_capture_end(capture) bind(C)
            import
            type(spk_capture), value :: capture
        end function

        integer(c_int) function spk_replay_fits(array, least, needed) bind(C)
            import
            type(spk_argument), intent(in) :: array
            integer(c_int64_t), value :: least, needed
        end function
    end interface

    ! spkernels/profile.h. The handler gets C's strings, which end in a NUL.
    abstract interface
        integer(c_int) function spk_profile_timer(data, wait, seconds) bind(C)
            import
            type(c_ptr), value :: data
            integer(c_int), value :: wait
            real(c_double), intent(inout) :: seconds
        end function

        subroutine spk_profile_handler(data, region, metric, value) bind(C)
            import
            type(c_ptr), value :: data
            character(kind=c_char), intent(in) :: region(*), metric(*)
            real(c_double), value :: value
        end subroutine

        integer(c_int) function spki_profile_writer(path, format, region) bind(C)
            import
            character(kind=c_char), intent(in), optional :: path(*), region(*)
            integer(c_int), value :: format
        end function
    end interface
    private :: write_profile

    interface
        subroutine spk_profile_stop() bind(C)
        end subroutine

        integer(c_int) function spk_profile_is_on() bind(C)
            import
        end function

        subroutine spk_profile_launch(timer, data, resources) bind(C)
            import
            type(c_funptr), value :: timer
            type(c_ptr), value :: data
            type(spk_profile_resources), intent(in), optional :: resources
        end subroutine

        subroutine spk_profile_wait() bind(C)
        end subroutine

        subroutine spk_profile_reset() bind(C)
        end subroutine
    end interface

    ! spkernels/cuda.h. A program that calls these also links with -lspkernels_cuda.
    interface
        integer(c_int) function spk_cuda_enable() bind(C)
            import
        end function

        subroutine spk_cuda_set_stream(stream) bind(C)
            import
            type(c_ptr), value :: stream
        end subroutine
    end interface

    ! spkernels/stress.h
    interface
        integer(c_int) function spk_stress_get_info(grid, options, info) bind(C)
            import
            type(spk_grid), intent(in) :: grid
            type(spk_stress_options), intent(in), optional :: options
            type(spk_stress_info), intent(out) :: info
        end function

        integer(c_int) function spk_staggered_derivative(grid, axis, stagger, spacing, field, &
                derivative) bind(C)
            import
            type(spk_grid), intent(in) :: grid
            integer(c_int), value :: axis, stagger
            real(c_float), value :: spacing
            real(c_float), intent(in) :: field(*)
            real(c_float), intent(inout) :: derivative(*)
        end function

        integer(c_int) function spk_sponge_profile(cells, width, profile) bind(C)
            import
            integer(c_int), value :: cells, width
            real(c_float), intent(inout) :: profile(*)
        end function
    end interface

    ! spkernels/matrix.h
    interface
        integer(c_int) function spk_matrix_from_crs(rows, cols, row_ptr, col, val, out) bind(C)
            import
            integer(c_int), value :: rows, cols
            integer(c_int), intent(in) :: row_ptr(*), col(*)
            real(c_double), intent(in) :: val(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_from_symmetric_crs(n, row_ptr, col, val, out) bind(C)
            import
            integer(c_int), value :: n
            integer(c_int), intent(in) :: row_ptr(*), col(*)
            real(c_double), intent(in) :: val(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_from_crs64(rows, cols, row_ptr, col, val, flags, &
                out) bind(C)
            import
            integer(c_int64_t), value :: rows, cols
            integer(c_int64_t), intent(in) :: row_ptr(*), col(*)
            real(c_double), intent(in) :: val(*)
            integer(c_int), value :: flags
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_from_coo(rows, cols, count, row, col, val, flags, &
                out) bind(C)
            import
            integer(c_int), value :: rows, cols, flags
            integer(c_int64_t), value :: count
            integer(c_int), intent(in) :: row(*), col(*)
            real(c_double), intent(in) :: val(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_from_ell(rows, cols, width, col, val, flags, out) bind(C)
            import
            integer(c_int), value :: rows, cols, width, flags
            integer(c_int), intent(in) :: col(*)
            real(c_double), intent(in) :: val(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_from_dlu(n, diag, lower_ptr, lower_col, lower, &
                upper_ptr, upper_col, upper, flags, out) bind(C)
            import
            integer(c_int), value :: n, flags
            real(c_double), intent(in) :: diag(*)
            integer(c_int), intent(in), optional :: lower_ptr(*), lower_col(*)
            integer(c_int), intent(in), optional :: upper_ptr(*), upper_col(*)
            real(c_double), intent(in), optional :: lower(*), upper(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_from_faces(cells, faces, owner, neighbour, diag, &
                lower, upper, flags, out) bind(C)
            import
            integer(c_int), value :: cells, flags
            integer(c_int64_t), value :: faces
            integer(c_int), intent(in) :: owner(*), neighbour(*)
            real(c_double), intent(in) :: diag(*), upper(*)
            real(c_double), intent(in), optional :: lower(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_from_bcrs3(block_rows, block_cols, row_ptr, col, val, &
                flags, out) bind(C)
            import
            integer(c_int), value :: block_rows, block_cols, flags
            integer(c_int), intent(in) :: row_ptr(*), col(*)
            real(c_double), intent(in) :: val(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spk_matrix_set_values(a, val) bind(C)
            import
            type(spk_matrix), value :: a
            real(c_double), intent(in) :: val(*)
        end function

        integer(c_int) function spk_matrix_set_dlu_values(a, diag, lower, upper) bind(C)
            import
            type(spk_matrix), value :: a
            real(c_double), intent(in) :: diag(*)
            real(c_double), intent(in), optional :: lower(*), upper(*)
        end function

        integer(c_int) function spk_matrix_tune(a, expected_calls) bind(C)
            import
            type(spk_matrix), value :: a
            integer(c_int), value :: expected_calls
        end function

        integer(c_int) function spk_matrix_set_threads(a, threads) bind(C)
            import
            type(spk_matrix), value :: a
            integer(c_int), value :: threads
        end function

        integer(c_int) function spk_matrix_set_device(a, device) bind(C)
            import
            type(spk_matrix), value :: a
            integer(c_int), value :: device
        end function

        integer(c_int) function spk_matrix_get_info(a, info) bind(C)
            import
            type(spk_matrix), value :: a
            type(spk_matrix_info), intent(out) :: info
        end function

        integer(c_int) function spk_matrix_get_crs(a, row_ptr, col, val) bind(C)
            import
            type(spk_matrix), value :: a
            integer(c_int64_t), intent(out), optional :: row_ptr(*)
            integer(c_int), intent(out), optional :: col(*)
            real(c_double), intent(out), optional :: val(*)
        end function

        integer(c_int) function spk_spmv(a, alpha, x, beta, y) bind(C)
            import
            type(spk_matrix), value :: a
            real(c_double), value :: alpha, beta
            real(c_double), intent(in) :: x(*)
            real(c_double), intent(inout) :: y(*)
        end function

        subroutine spk_matrix_destroy(a) bind(C)
            import
            type(spk_matrix), value :: a
        end subroutine
    end interface

    ! spkernels/iccg.h. A solution is intent(inout): it may hold a guess, and survives an error.
    interface
        integer(c_int) function iccg_solve(n, row_ptr, col, val, b, x, options, result) bind(C)
            import
            integer(c_int), value :: n
            integer(c_int), intent(in) :: row_ptr(*), col(*)
            real(c_double), intent(in) :: val(*), b(*)
            real(c_double), intent(inout) :: x(*)
            type(iccg_options), intent(in), optional :: options
            type(iccg_result), intent(out), optional :: result
        end function

        integer(c_int) function iccg_create(a, options, out) bind(C)
            import
            type(spk_matrix), value :: a
            type(iccg_options), intent(in), optional :: options
            type(iccg_solver), intent(out) :: out
        end function

        integer(c_int) function iccg_refactor(solver) bind(C)
            import
            type(iccg_solver), value :: solver
        end function

        integer(c_int) function iccg_keep_factor(solver) bind(C)
            import
            type(iccg_solver), value :: solver
        end function

        integer(c_int) function iccg_run(solver, b, x, options, result) bind(C)
            import
            type(iccg_solver), value :: solver
            real(c_double), intent(in) :: b(*)
            real(c_double), intent(inout) :: x(*)
            type(iccg_options), intent(in), optional :: options
            type(iccg_result), intent(out), optional :: result
        end function

        integer(c_int) function iccg_run_many(solver, count, b, ldb, x, ldx, options, &
                results) bind(C)
            import
            type(iccg_solver), value :: solver
            integer(c_int), value :: count, ldb, ldx
            real(c_double), intent(in) :: b(ldb, *)
            real(c_double), intent(inout) :: x(ldx, *)
            type(iccg_options), intent(in), optional :: options
            type(iccg_result), intent(out), optional :: results(count)
        end function

        integer(c_int) function iccg_tune(solver, b, expected_solves) bind(C)
            import
            type(iccg_solver), value :: solver
            real(c_double), intent(in), optional :: b(*)
            integer(c_int), value :: expected_solves
        end function

        integer(c_int) function iccg_precondition(solver, r, z) bind(C)
            import
            type(iccg_solver), value :: solver
            real(c_double), intent(in) :: r(*)
            real(c_double), intent(inout) :: z(*)
        end function

        integer(c_int) function iccg_get_plan(solver, result) bind(C)
            import
            type(iccg_solver), value :: solver
            type(iccg_result), intent(out) :: result
        end function

        subroutine iccg_destroy(solver) bind(C)
            import
            type(iccg_solver), value :: solver
        end subroutine
    end interface

    ! spkernels/gemm.h. The calls that take letters or strings are among the procedures below.
    interface
        integer(c_int) function spk_dgemm_run(plan, a, b, c) bind(C)
            import
            type(spk_gemm), value :: plan
            real(c_double), intent(in), optional :: a(*), b(*)
            real(c_double), intent(inout) :: c(*)
        end function

        integer(c_int) function spk_sgemm_run(plan, a, b, c) bind(C)
            import
            type(spk_gemm), value :: plan
            real(c_float), intent(in), optional :: a(*), b(*)
            real(c_float), intent(inout) :: c(*)
        end function

        integer(c_int) function spk_gemm_set_threads(plan, threads) bind(C)
            import
            type(spk_gemm), value :: plan
            integer(c_int), value :: threads
        end function

        integer(c_int) function spk_gemm_tune(plan, expected_calls) bind(C)
            import
            type(spk_gemm), value :: plan
            integer(c_int), value :: expected_calls
        end function

        integer(c_int) function spk_jacobi_sweep(s, p, sweeps, gosa) bind(C)
            import
            type(spk_jacobi_stencil), intent(in) :: s
            real(c_float), intent(inout) :: p(*)
            integer(c_int), value :: sweeps
            real(c_double), intent(inout), optional :: gosa
        end function

        subroutine spk_gemm_destroy(plan) bind(C)
            import
            type(spk_gemm), value :: plan
        end subroutine
    end interface

    ! spkernels/wave.h
    interface
        integer(c_int) function spk_wave_create(model, out) bind(C)
            import
            type(spk_wave_model), intent(in) :: model
            type(spk_wave), intent(out) :: out
        end function

        integer(c_int) function spk_wave_stable_dt(model, dt) bind(C)
            import
            type(spk_wave_model), intent(in) :: model
            real(c_float), intent(out) :: dt
        end function

        integer(c_int) function spk_wave_set(w, field, values) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int), value :: field
            real(c_float), intent(in) :: values(*)
        end function

        integer(c_int) function spk_wave_get(w, field, values) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int), value :: field
            real(c_float), intent(out) :: values(*)
        end function

        integer(c_int) function spk_wave_set_step(w, step) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int64_t), value :: step
        end function

        integer(c_int) function spk_wave_step(w, steps) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int), value :: steps
        end function

        integer(c_int) function spk_wave_tune(w, expected_steps) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int), value :: expected_steps
        end function

        integer(c_int) function spk_wave_add_source(w, source) bind(C)
            import
            type(spk_wave), value :: w
            type(spk_wave_source), intent(in) :: source
        end function

        integer(c_int) function spk_wave_add_receiver(w, field, x, y, z, number) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int), value :: field
            real(c_double), value :: x, y, z
            integer(c_int), intent(out), optional :: number
        end function

        integer(c_int) function spk_wave_get_trace(w, receiver, first, count, samples) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int), value :: receiver, count
            integer(c_int64_t), value :: first
            real(c_float), intent(out) :: samples(*)
        end function

        subroutine spk_wave_destroy(w) bind(C)
            import
            type(spk_wave), value :: w
        end subroutine
    end interface

    ! Internal: C's own strings. Being pure, these functions can give the length of a result.
    interface
        pure integer(c_size_t) function spki_strlen(text) bind(C, name='strlen')
            import
            type(c_ptr), value :: text
        end function

        pure type(c_ptr) function spki_last_error() bind(C, name='spk_last_error')
            import
        end function

        pure type(c_ptr) function spki_status_name(status) bind(C, name='spk_status_name')
            import
            integer(c_int), value :: status
        end function

        pure type(c_ptr) function spki_region_rejection(region, index) &
                bind(C, name='spk_region_rejection')
            import
            type(spk_region), value :: region
            integer(c_int), value :: index
        end function

        pure type(c_ptr) function spki_version() bind(C, name='spk_version')
            import
        end function

        pure type(c_ptr) function spki_variant_table(index) bind(C, name='spk_variant_table')
            import
            integer(c_int), value :: index
        end function

        pure type(c_ptr) function spki_variant_name(table, index) bind(C, name='spk_variant_name')
            import
            character(kind=c_char), intent(in) :: table(*)
            integer(c_int), value :: index
        end function
    end interface

contains

    ! The text, with NULs in place of its trailing blanks and one more after them.
    pure function to_c(text) result(terminated)
        character(*), intent(in) :: text
        character(len(text) + 1, c_char) :: terminated
        integer :: i
        terminated = text
        do i = len(terminated), 1, -1
            if (iachar(terminated(i:i)) /= iachar(' ')) exit
            terminated(i:i) = c_null_char
        end do
    end function

    pure integer function length_of(address)
        type(c_ptr), value :: address
        length_of = 0
        if (c_associated(address)) length_of = int(spki_strlen(address))
    end function

    subroutine from_c(address, text)
        type(c_ptr), value :: address
        character(*), intent(out) :: text
        character(len(text), c_char), pointer :: source
        if (len(text) == 0) return
        call c_f_pointer(address, source)
        text = source
    end subroutine

    function spk_last_error() result(text)
        character(length_of(spki_last_error())) :: text
        call from_c(spki_last_error(), text)
    end function

    function spk_status_name(status) result(text)
        integer(c_int), intent(in) :: status
        character(length_of(spki_status_name(status))) :: text
        call from_c(spki_status_name(status), text)
    end function

    function spk_version() result(text)
        character(length_of(spki_version())) :: text
        call from_c(spki_version(), text)
    end function

    function spk_variant_table(index) result(text)
        integer(c_int), intent(in) :: index
        character(length_of(spki_variant_table(index))) :: text
        call from_c(spki_variant_table(index), text)
    end function

    function spk_variant_name(table, index) result(text)
        character(*), intent(in) :: table
        integer(c_int), intent(in) :: index
        character(length_of(spki_variant_name(to_c(table), index))) :: text
        call from_c(spki_variant_name(to_c(table), index), text)
    end function

    integer(c_int) function spk_profile_start(counters) result(status)
        character(*), intent(in), optional :: counters
        interface
            integer(c_int) function c_profile_start(counters) bind(C, name='spk_profile_start')
                import
                character(kind=c_char), intent(in), optional :: counters(*)
            end function
        end interface
        if (present(counters)) then
            status = c_profile_start(to_c(counters))
        else
            status = c_profile_start()
        end if
    end function

    integer(c_int) function spk_profile_begin(name) result(status)
        character(*), intent(in) :: name
        interface
            integer(c_int) function c_profile_begin(name) bind(C, name='spk_profile_begin')
                import
                character(kind=c_char), intent(in) :: name(*)
            end function
        end interface
        status = c_profile_begin(to_c(name))
    end function

    integer(c_int) function spk_profile_end(name) result(status)
        character(*), intent(in) :: name
        interface
            integer(c_int) function c_profile_end(name) bind(C, name='spk_profile_end')
                import
                character(kind=c_char), intent(in) :: name(*)
            end function
        end interface
        status = c_profile_end(to_c(name))
    end function

    integer(c_int) function spk_profile_get(region, metric, value) result(status)
        character(*), intent(in) :: region, metric
        real(c_double), intent(out) :: value
        interface
            integer(c_int) function c_profile_get(region, metric, value) &
                    bind(C, name='spk_profile_get')
                import
                character(kind=c_char), intent(in) :: region(*), metric(*)
                real(c_double), intent(out) :: value
            end function
        end interface
        status = c_profile_get(to_c(region), to_c(metric), value)
    end function

    integer(c_int) function spk_profile_alert(region, metric, relation, threshold, handler, data) &
            result(status)
        character(*), intent(in) :: region, metric, relation
        real(c_double), intent(in) :: threshold
        procedure(spk_profile_handler), optional :: handler
        type(c_ptr), intent(in), optional :: data
        type(c_funptr) :: c_handler
        type(c_ptr) :: c_data
        interface
            integer(c_int) function c_profile_alert(region, metric, relation, threshold, handler, &
                    data) bind(C, name='spk_profile_alert')
                import
                character(kind=c_char), intent(in) :: region(*), metric(*), relation(*)
                real(c_double), value :: threshold
                type(c_funptr), value :: handler
                type(c_ptr), value :: data
            end function
        end interface
        c_handler = c_null_funptr
        c_data = c_null_ptr
        if (present(handler)) c_handler = c_funloc(handler)
        if (present(data)) c_data = data
        status = c_profile_alert(to_c(region), to_c(metric), to_c(relation), threshold, c_handler, &
            c_data)
    end function

    subroutine spk_profile_test_alerts(region)
        character(*), intent(in) :: region
        interface
            subroutine c_test_alerts(region) bind(C, name='spk_profile_test_alerts')
                import
                character(kind=c_char), intent(in) :: region(*)
            end subroutine
        end interface
        call c_test_alerts(to_c(region))
    end subroutine

    integer(c_int) function spk_profile_prepare(done, counters, path, region) result(status)
        integer(c_int), intent(inout) :: done
        character(*), intent(in) :: counters, path, region
        interface
            integer(c_int) function c_prepare(done, counters, path, region) &
                    bind(C, name='spk_profile_prepare')
                import
                integer(c_int), intent(inout) :: done
                character(kind=c_char), intent(in) :: counters(*), path(*), region(*)
            end function
        end interface
        status = c_prepare(done, to_c(counters), to_c(path), to_c(region))
    end function

    real(c_double) function spk_profile_value(region, metric, element, size) result(value)
        character(*), intent(in) :: region, metric
        integer(c_int), intent(in) :: element, size
        interface
            real(c_double) function c_profile_value(region, metric, element, size) &
                    bind(C, name='spk_profile_value')
                import
                character(kind=c_char), intent(in) :: region(*), metric(*)
                integer(c_int), value :: element, size
            end function
        end interface
        value = c_profile_value(to_c(region), to_c(metric), element, size)
    end function

    integer(c_int) function spk_capture_is_due(site, name, call) result(due)
        type(spk_capture_site), intent(inout) :: site
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: call
        interface
            integer(c_int) function c_is_due(site, name, call) bind(C, name='spk_capture_is_due')
                import
                type(spk_capture_site), intent(inout) :: site
                character(kind=c_char), intent(in) :: name(*)
                integer(c_int64_t), value :: call
            end function
        end interface
        due = c_is_due(site, to_c(name), call)
    end function

    integer(c_int) function spk_capture_begin(site, name, path, kernel, count, arguments, out) &
            result(status)
        type(spk_capture_site), intent(in) :: site
        character(*), intent(in) :: name, path, kernel
        integer(c_int), intent(in) :: count
        type(spk_argument), intent(in) :: arguments(*)
        type(spk_capture), intent(out) :: out
        interface
            integer(c_int) function c_capture_begin(site, name, path, kernel, count, arguments, &
                    out) bind(C, name='spk_capture_begin')
                import
                type(spk_capture_site), intent(in) :: site
                character(kind=c_char), intent(in) :: name(*), path(*), kernel(*)
                integer(c_int), value :: count
                type(spk_argument), intent(in) :: arguments(*)
                type(spk_capture), intent(out) :: out
            end function
        end interface
        status = c_capture_begin(site, to_c(name), to_c(path), to_c(kernel), count, arguments, out)
    end function

    ! argv holds c_loc() of strings that end in a NUL, the program's name first.
    integer(c_int) function spk_replay_main(argc, argv, path, count, arguments, kernel, check) &
            result(code)
        integer(c_int), intent(in) :: argc, count
        type(c_ptr), intent(inout) :: argv(*)
        character(*), intent(in) :: path
        type(spk_argument), intent(in) :: arguments(*)
        procedure(spk_replay_kernel) :: kernel
        procedure(spk_replay_check), optional :: check
        type(c_funptr) :: c_check
        interface
            integer(c_int) function c_replay_main(argc, argv, path, count, arguments, kernel, &
                    check) bind(C, name='spk_replay_main')
                import
                integer(c_int), value :: argc, count
                type(c_ptr), intent(inout) :: argv(*)
                character(kind=c_char), intent(in) :: path(*)
                type(spk_argument), intent(in) :: arguments(*)
                procedure(spk_replay_kernel) :: kernel
                type(c_funptr), value :: check
            end function
        end interface
        c_check = c_null_funptr
        if (present(check)) c_check = c_funloc(check)
        code = c_replay_main(argc, argv, to_c(path), count, arguments, kernel, c_check)
    end function

    integer(c_int) function spk_capture_begin_launch(site, name, path, kernel, count, arguments, &
            launch, device, out) result(status)
        type(spk_capture_site), intent(in) :: site
        character(*), intent(in) :: name, path, kernel
        integer(c_int), intent(in) :: count
        type(spk_argument), intent(in) :: arguments(*)
        type(spk_launch), intent(in) :: launch
        type(spk_capture_device), intent(in) :: device
        type(spk_capture), intent(out) :: out
        interface
            integer(c_int) function c_begin_launch(site, name, path, kernel, count, arguments, &
                    launch, device, out) bind(C, name='spk_capture_begin_launch')
                import
                type(spk_capture_site), intent(in) :: site
                character(kind=c_char), intent(in) :: name(*), path(*), kernel(*)
                integer(c_int), value :: count
                type(spk_argument), intent(in) :: arguments(*)
                type(spk_launch), intent(in) :: launch
                type(spk_capture_device), intent(in) :: device
                type(spk_capture), intent(out) :: out
            end function
        end interface
        status = c_begin_launch(site, to_c(name), to_c(path), to_c(kernel), count, arguments, &
            launch, device, out)
    end function

    integer(c_int) function spk_replay_launch_main(argc, argv, path, count, arguments, launcher, &
            check, device) result(code)
        integer(c_int), intent(in) :: argc, count
        type(c_ptr), intent(inout) :: argv(*)
        character(*), intent(in) :: path
        type(spk_argument), intent(in) :: arguments(*)
        procedure(spk_replay_launcher) :: launcher
        procedure(spk_replay_check), optional :: check
        type(spk_capture_device), intent(in) :: device
        type(c_funptr) :: c_check
        interface
            integer(c_int) function c_launch_main(argc, argv, path, count, arguments, launcher, &
                    check, device) bind(C, name='spk_replay_launch_main')
                import
                integer(c_int), value :: argc, count
                type(c_ptr), intent(inout) :: argv(*)
                character(kind=c_char), intent(in) :: path(*)
                type(spk_argument), intent(in) :: arguments(*)
                procedure(spk_replay_launcher) :: launcher
                type(c_funptr), value :: check
                type(spk_capture_device), intent(in) :: device
            end function
        end interface
        c_check = c_null_funptr
        if (present(check)) c_check = c_funloc(check)
        code = c_launch_main(argc, argv, to_c(path), count, arguments, launcher, c_check, device)
    end function

    integer(c_int) function write_profile(writer, path, format, region) result(status)
        procedure(spki_profile_writer) :: writer
        character(*), intent(in), optional :: path, region
        integer(c_int), intent(in), optional :: format
        integer(c_int) :: chosen
        chosen = SPK_PROFILE_AUTO
        if (present(format)) chosen = format
        if (present(path) .and. present(region)) then
            status = writer(to_c(path), chosen, to_c(region))
        else if (present(path)) then
            status = writer(to_c(path), chosen)
        else if (present(region)) then
            status = writer(format=chosen, region=to_c(region))
        else
            status = writer(format=chosen)
        end if
    end function

    integer(c_int) function spk_profile_write(path, format, region) result(status)
        character(*), intent(in), optional :: path, region
        integer(c_int), intent(in), optional :: format
        procedure(spki_profile_writer), bind(C, name='spk_profile_write') :: c_profile_write
        status = write_profile(c_profile_write, path, format, region)
    end function

    integer(c_int) function spk_profile_write_at_exit(path, format, region) result(status)
        character(*), intent(in), optional :: path, region
        integer(c_int), intent(in), optional :: format
        procedure(spki_profile_writer), bind(C, name='spk_profile_write_at_exit') :: c_at_exit
        status = write_profile(c_at_exit, path, format, region)
    end function

    ! C returns a pointer, and flang 19 expects a derived type to come back another way.
    type(spk_footprint) function spk_footprint_begin() result(footprint)
        interface
            type(c_ptr) function c_footprint_begin() bind(C, name='spk_footprint_begin')
                import
            end function
        end interface
        footprint%address = c_footprint_begin()
    end function

    integer(c_int) function spk_region_create(name, moment, options, out) result(status)
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: moment
        type(spk_region_options), intent(in), optional :: options
        type(spk_region), intent(out) :: out
        interface
            integer(c_int) function c_region_create(name, moment, options, out) &
                    bind(C, name='spk_region_create')
                import
                character(kind=c_char), intent(in) :: name(*)
                integer(c_int), value :: moment
                type(spk_region_options), intent(in), optional :: options
                type(spk_region), intent(out) :: out
            end function
        end interface
        status = c_region_create(to_c(name), moment, options, out)
    end function

    integer(c_int) function spk_region_add_range(region, name, first, last, step) result(status)
        type(spk_region), intent(in) :: region
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: first, last, step
        interface
            integer(c_int) function c_region_add_range(region, name, first, last, step) &
                    bind(C, name='spk_region_add_range')
                import
                type(spk_region), value :: region
                character(kind=c_char), intent(in) :: name(*)
                integer(c_int), value :: first, last, step
            end function
        end interface
        status = c_region_add_range(region, to_c(name), first, last, step)
    end function

    integer(c_int) function spk_region_add_list(region, name, count, values) result(status)
        type(spk_region), intent(in) :: region
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: count, values(*)
        interface
            integer(c_int) function c_region_add_list(region, name, count, values) &
                    bind(C, name='spk_region_add_list')
                import
                type(spk_region), value :: region
                character(kind=c_char), intent(in) :: name(*)
                integer(c_int), value :: count
                integer(c_int), intent(in) :: values(*)
            end function
        end interface
        status = c_region_add_list(region, to_c(name), count, values)
    end function

    integer(c_int) function spk_region_add_alternatives(region, name, alternatives) result(status)
        type(spk_region), intent(in) :: region
        character(*), intent(in) :: name, alternatives
        interface
            integer(c_int) function c_region_add_alternatives(region, name, alternatives) &
                    bind(C, name='spk_region_add_alternatives')
                import
                type(spk_region), value :: region
                character(kind=c_char), intent(in) :: name(*), alternatives(*)
            end function
        end interface
        status = c_region_add_alternatives(region, to_c(name), to_c(alternatives))
    end function

    integer(c_int) function spk_region_set_basic(region, name, value) result(status)
        type(spk_region), intent(in) :: region
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: value
        interface
            integer(c_int) function c_region_set_basic(region, name, value) &
                    bind(C, name='spk_region_set_basic')
                import
                type(spk_region), value :: region
                character(kind=c_char), intent(in) :: name(*)
                integer(c_int64_t), value :: value
            end function
        end interface
        status = c_region_set_basic(region, to_c(name), value)
    end function

    ! As a target, `data` is known to the compiler to be within the library's reach from now on.
    impure elemental integer(c_int) function spk_site_keep(visit, data, size, compared) result(kept)
        type(spk_visit), intent(in) :: visit
        class(*), intent(in), target :: data
        integer, intent(in) :: size, compared
        interface
            integer(c_int) function c_site_keep(visit, data, count, size, compared) &
                    bind(C, name='spk_site_keep')
                import
                type(spk_visit), intent(in) :: visit
                type(*), target :: data
                integer(c_int64_t), value :: count
                integer(c_int), value :: size, compared
            end function
        end interface
        kept = c_site_keep(visit, data, 1_c_int64_t, size, compared)
    end function

    function spk_region_rejection(region, index) result(text)
        type(spk_region), intent(in) :: region
        integer(c_int), intent(in) :: index
        character(length_of(spki_region_rejection(region, index))) :: text
        call from_c(spki_region_rejection(region, index), text)
    end function

    integer(c_int) function spk_matrix_set_variant(a, name) result(status)
        type(spk_matrix), intent(in) :: a
        character(*), intent(in) :: name
        interface
            integer(c_int) function c_set_variant(a, name) bind(C, name='spk_matrix_set_variant')
                import
                type(spk_matrix), value :: a
                character(kind=c_char), intent(in) :: name(*)
            end function
        end interface
        status = c_set_variant(a, to_c(name))
    end function

    integer(c_int) function spk_spmv_prepare(a, plan) result(status)
        type(spk_matrix), intent(in) :: a
        type(spk_spmv_plan), intent(out), optional :: plan
        type(spk_spmv_plan), target :: filled
        interface
            integer(c_int) function c_spmv_prepare(a, plan) bind(C, name='spk_spmv_prepare')
                import
                type(spk_matrix), value :: a
                type(c_ptr), value :: plan
            end function
        end interface
        status = c_spmv_prepare(a, c_loc(filled))
        if (status /= SPK_OK .or. .not. present(plan)) return
        plan = filled
        plan%variant(length_of(c_loc(filled%variant(1:1))) + 1:) = ''
    end function

    integer(c_int) function iccg_options_choose(options, table, name) result(status)
        type(iccg_options), intent(inout) :: options
        character(*), intent(in) :: table, name
        interface
            integer(c_int) function c_options_choose(options, table, name) &
                    bind(C, name='iccg_options_choose')
                import
                type(iccg_options), intent(inout) :: options
                character(kind=c_char), intent(in) :: table(*), name(*)
            end function
        end interface
        status = c_options_choose(options, to_c(table), to_c(name))
    end function

    ! Sets options%monitor and options%monitor_data, with the compiler checking the procedure.
    subroutine iccg_options_set_monitor(options, monitor, data)
        type(iccg_options), intent(inout) :: options
        procedure(iccg_monitor) :: monitor
        type(c_ptr), intent(in), optional :: data
        options%monitor = c_funloc(monitor)
        options%monitor_data = c_null_ptr
        if (present(data)) options%monitor_data = data
    end subroutine

    integer(c_int) function spk_matrix_read(path, out) result(status)
        character(*), intent(in) :: path
        type(spk_matrix), intent(out) :: out
        interface
            integer(c_int) function c_matrix_read(path, out) bind(C, name='spk_matrix_read')
                import
                character(kind=c_char), intent(in) :: path(*)
                type(spk_matrix), intent(out) :: out
            end function
        end interface
        status = c_matrix_read(to_c(path), out)
    end function

    integer(c_int) function spk_matrix_write(path, a, flags) result(status)
        character(*), intent(in) :: path
        type(spk_matrix), intent(in) :: a
        integer(c_int), intent(in) :: flags
        interface
            integer(c_int) function c_matrix_write(path, a, flags) bind(C, name='spk_matrix_write')
                import
                character(kind=c_char), intent(in) :: path(*)
                type(spk_matrix), value :: a
                integer(c_int), value :: flags
            end function
        end interface
        status = c_matrix_write(to_c(path), a, flags)
    end function

    integer(c_int) function spk_array_read(path, rows, cols, values) result(status)
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: rows, cols
        real(c_double), pointer, intent(out) :: values(:, :)
        type(c_ptr) :: address
        interface
            integer(c_int) function c_array_read(path, rows, cols, values) &
                    bind(C, name='spk_array_read')
                import
                character(kind=c_char), intent(in) :: path(*)
                integer(c_int), intent(out) :: rows, cols
                type(c_ptr), intent(out) :: values
            end function
        end interface
        status = c_array_read(to_c(path), rows, cols, address)
        nullify (values)
        if (status == SPK_OK) call c_f_pointer(address, values, [rows, cols])
    end function

    integer(c_int) function spk_array_write(path, rows, cols, values) result(status)
        character(*), intent(in) :: path
        integer(c_int), intent(in) :: rows, cols
        real(c_double), intent(in) :: values(*)
        interface
            integer(c_int) function c_array_write(path, rows, cols, values) &
                    bind(C, name='spk_array_write')
                import
                character(kind=c_char), intent(in) :: path(*)
                integer(c_int), value :: rows, cols
                real(c_double), intent(in) :: values(*)
            end function
        end interface
        status = c_array_write(to_c(path), rows, cols, values)
    end function

    subroutine spk_array_free(values)
        real(c_double), pointer, intent(inout) :: values(:, :)
        interface
            subroutine c_array_free(values) bind(C, name='spk_array_free')
                import
                type(c_ptr), value :: values
            end subroutine
        end interface
        if (associated(values)) call c_array_free(c_loc(values))
        nullify (values)
    end subroutine

    type(c_ptr) function address_of(array)
        real(c_float), intent(in), optional, target :: array(*)
        address_of = c_null_ptr
        if (present(array)) address_of = c_loc(array)
    end function

    type(spk_damping) function damping_of(gx, gy, gz, q)
        real(c_float), intent(in), optional, target :: gx(*), gy(*), gz(*), q(*)
        damping_of = spk_damping(address_of(gx), address_of(gy), address_of(gz), address_of(q))
    end function

    integer(c_int) function spk_stress_update(grid, dt, sxx, syy, szz, sxy, sxz, syz, dxvx, dyvy, &
            dzvz, dxvy, dyvx, dxvz, dzvx, dyvz, dzvy, lambda, mu, gx, gy, gz, q, options) &
            result(status)
        type(spk_grid), intent(in) :: grid
        real(c_float), value :: dt
        real(c_float), intent(inout), target, dimension(*) :: sxx, syy, szz, sxy, sxz, syz
        real(c_float), intent(in), target, dimension(*) :: dxvx, dyvy, dzvz, dxvy, dyvx, dxvz, &
            dzvx, dyvz, dzvy, lambda, mu
        real(c_float), intent(in), optional, target, dimension(*) :: gx, gy, gz, q
        type(spk_stress_options), intent(in), optional :: options
        interface
            integer(c_int) function c_stress_update(grid, dt, arrays, damping, options) &
                    bind(C, name='spk_stress_update')
                import
                type(spk_grid), intent(in) :: grid
                real(c_float), value :: dt
                type(spk_stress_arrays), intent(in) :: arrays
                type(spk_damping), intent(in) :: damping
                type(spk_stress_options), intent(in), optional :: options
            end function
        end interface
        status = c_stress_update(grid, dt, spk_stress_arrays(c_loc(sxx), c_loc(syy), c_loc(szz), &
            c_loc(sxy), c_loc(sxz), c_loc(syz), c_loc(dxvx), c_loc(dyvy), c_loc(dzvz), &
            c_loc(dxvy), c_loc(dyvx), c_loc(dxvz), c_loc(dzvx), c_loc(dyvz), c_loc(dzvy), &
            c_loc(lambda), c_loc(mu)), damping_of(gx, gy, gz, q), options)
    end function

    integer(c_int) function spk_velocity_update(grid, dt, vx, vy, vz, dxsxx, dysyy, dzszz, dysxy, &
            dzsxz, dxsxy, dzsyz, dxsxz, dysyz, density, gx, gy, gz, q) result(status)
        type(spk_grid), intent(in) :: grid
        real(c_float), value :: dt
        real(c_float), intent(inout), target, dimension(*) :: vx, vy, vz
        real(c_float), intent(in), target, dimension(*) :: dxsxx, dysyy, dzszz, dysxy, dzsxz, &
            dxsxy, dzsyz, dxsxz, dysyz, density
        real(c_float), intent(in), optional, target, dimension(*) :: gx, gy, gz, q
        interface
            integer(c_int) function c_velocity_update(grid, dt, arrays, damping) &
                    bind(C, name='spk_velocity_update')
                import
                type(spk_grid), intent(in) :: grid
                real(c_float), value :: dt
                type(spk_velocity_arrays), intent(in) :: arrays
                type(spk_damping), intent(in) :: damping
            end function
        end interface
        status = c_velocity_update(grid, dt, spk_velocity_arrays(c_loc(vx), c_loc(vy), c_loc(vz), &
            c_loc(dxsxx), c_loc(dysyy), c_loc(dzszz), c_loc(dysxy), c_loc(dzsxz), c_loc(dxsxy), &
            c_loc(dzsyz), c_loc(dxsxz), c_loc(dysyz), c_loc(density)), damping_of(gx, gy, gz, q))
    end function

    integer(c_int) function spk_sponge_apply(grid, field, gx, gy, gz, q) result(status)
        type(spk_grid), intent(in) :: grid
        real(c_float), intent(inout) :: field(*)
        real(c_float), intent(in), optional, target, dimension(*) :: gx, gy, gz, q
        interface
            integer(c_int) function c_sponge_apply(grid, damping, field) &
                    bind(C, name='spk_sponge_apply')
                import
                type(spk_grid), intent(in) :: grid
                type(spk_damping), intent(in) :: damping
                real(c_float), intent(inout) :: field(*)
            end function
        end interface
        status = c_sponge_apply(grid, damping_of(gx, gy, gz, q), field)
    end function

    ! The first letter, as a number: gfortran 12 passes a character by value wrongly if it is a
    ! dummy argument or allocatable.
    pure integer(c_signed_char) function initial(word)
        character(*), intent(in) :: word
        initial = iachar(' ', c_signed_char)
        if (len(word) > 0) initial = transfer(word(1:1), initial)
    end function

    integer(c_int) function spk_dgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, &
            ldc) result(status)
        character(*), intent(in) :: transa, transb
        integer(c_int), value :: m, n, k, lda, ldb, ldc
        real(c_double), value :: alpha, beta
        real(c_double), intent(in), optional :: a(*), b(*)
        real(c_double), intent(inout) :: c(*)
        interface
            integer(c_int) function c_dgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, &
                    c, ldc) bind(C, name='spk_dgemm')
                import
                integer(c_signed_char), value :: transa, transb
                integer(c_int), value :: m, n, k, lda, ldb, ldc
                real(c_double), value :: alpha, beta
                real(c_double), intent(in), optional :: a(*), b(*)
                real(c_double), intent(inout) :: c(*)
            end function
        end interface
        status = c_dgemm(initial(transa), initial(transb), m, n, k, alpha, a, lda, b, ldb, beta, &
            c, ldc)
    end function

    integer(c_int) function spk_sgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, &
            ldc) result(status)
        character(*), intent(in) :: transa, transb
        integer(c_int), value :: m, n, k, lda, ldb, ldc
        real(c_float), value :: alpha, beta
        real(c_float), intent(in), optional :: a(*), b(*)
        real(c_float), intent(inout) :: c(*)
        interface
            integer(c_int) function c_sgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, &
                    c, ldc) bind(C, name='spk_sgemm')
                import
                integer(c_signed_char), value :: transa, transb
                integer(c_int), value :: m, n, k, lda, ldb, ldc
                real(c_float), value :: alpha, beta
                real(c_float), intent(in), optional :: a(*), b(*)
                real(c_float), intent(inout) :: c(*)
            end function
        end interface
        status = c_sgemm(initial(transa), initial(transb), m, n, k, alpha, a, lda, b, ldb, beta, &
            c, ldc)
    end function

    integer(c_int) function spk_dgemm_batch(transa, transb, m, n, k, alpha, a, lda, stride_a, b, &
            ldb, stride_b, beta, c, ldc, stride_c, count) result(status)
        character(*), intent(in) :: transa, transb
        integer(c_int), value :: m, n, k, lda, ldb, ldc, count
        integer(c_int64_t), value :: stride_a, stride_b, stride_c
        real(c_double), value :: alpha, beta
        real(c_double), intent(in), optional :: a(*), b(*)
        real(c_double), intent(inout) :: c(*)
        interface
            integer(c_int) function c_dgemm_batch(transa, transb, m, n, k, alpha, a, lda, &
                    stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count) &
                    bind(C, name='spk_dgemm_batch')
                import
                integer(c_signed_char), value :: transa, transb
                integer(c_int), value :: m, n, k, lda, ldb, ldc, count
                integer(c_int64_t), value :: stride_a, stride_b, stride_c
                real(c_double), value :: alpha, beta
                real(c_double), intent(in), optional :: a(*), b(*)
                real(c_double), intent(inout) :: c(*)
            end function
        end interface
        status = c_dgemm_batch(initial(transa), initial(transb), m, n, k, alpha, a, lda, stride_a, &
            b, ldb, stride_b, beta, c, ldc, stride_c, count)
    end function

    integer(c_int) function spk_sgemm_batch(transa, transb, m, n, k, alpha, a, lda, stride_a, b, &
            ldb, stride_b, beta, c, ldc, stride_c, count) result(status)
        character(*), intent(in) :: transa, transb
        integer(c_int), value :: m, n, k, lda, ldb, ldc, count
        integer(c_int64_t), value :: stride_a, stride_b, stride_c
        real(c_float), value :: alpha, beta
        real(c_float), intent(in), optional :: a(*), b(*)
        real(c_float), intent(inout) :: c(*)
        interface
            integer(c_int) function c_sgemm_batch(transa, transb, m, n, k, alpha, a, lda, &
                    stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count) &
                    bind(C, name='spk_sgemm_batch')
                import
                integer(c_signed_char), value :: transa, transb
                integer(c_int), value :: m, n, k, lda, ldb, ldc, count
                integer(c_int64_t), value :: stride_a, stride_b, stride_c
                real(c_float), value :: alpha, beta
                real(c_float), intent(in), optional :: a(*), b(*)
                real(c_float), intent(inout) :: c(*)
            end function
        end interface
        status = c_sgemm_batch(initial(transa), initial(transb), m, n, k, alpha, a, lda, stride_a, &
            b, ldb, stride_b, beta, c, ldc, stride_c, count)
    end function

    integer(c_int) function spk_dgemm_plan(transa, transb, m, n, k, alpha, lda, ldb, beta, ldc, &
            out) result(status)
        character(*), intent(in) :: transa, transb
        integer(c_int), value :: m, n, k, lda, ldb, ldc
        real(c_double), value :: alpha, beta
        type(spk_gemm), intent(out) :: out
        interface
            integer(c_int) function c_dgemm_plan(transa, transb, m, n, k, alpha, lda, ldb, beta, &
                    ldc, out) bind(C, name='spk_dgemm_plan')
                import
                integer(c_signed_char), value :: transa, transb
                integer(c_int), value :: m, n, k, lda, ldb, ldc
                real(c_double), value :: alpha, beta
                type(spk_gemm), intent(out) :: out
            end function
        end interface
        status = c_dgemm_plan(initial(transa), initial(transb), m, n, k, alpha, lda, ldb, beta, &
            ldc, out)
    end function

    integer(c_int) function spk_sgemm_plan(transa, transb, m, n, k, alpha, lda, ldb, beta, ldc, &
            out) result(status)
        character(*), intent(in) :: transa, transb
        integer(c_int), value :: m, n, k, lda, ldb, ldc
        real(c_float), value :: alpha, beta
        type(spk_gemm), intent(out) :: out
        interface
            integer(c_int) function c_sgemm_plan(transa, transb, m, n, k, alpha, lda, ldb, beta, &
                    ldc, out) bind(C, name='spk_sgemm_plan')
                import
                integer(c_signed_char), value :: transa, transb
                integer(c_int), value :: m, n, k, lda, ldb, ldc
                real(c_float), value :: alpha, beta
                type(spk_gemm), intent(out) :: out
            end function
        end interface
        status = c_sgemm_plan(initial(transa), initial(transb), m, n, k, alpha, lda, ldb, beta, &
            ldc, out)
    end function

    integer(c_int) function spk_gemm_choose(plan, parameter, value) result(status)
        type(spk_gemm), intent(in) :: plan
        character(*), intent(in) :: parameter, value
        interface
            integer(c_int) function c_gemm_choose(plan, parameter, value) &
                    bind(C, name='spk_gemm_choose')
                import
                type(spk_gemm), value :: plan
                character(kind=c_char), intent(in) :: parameter(*), value(*)
            end function
        end interface
        status = c_gemm_choose(plan, to_c(parameter), to_c(value))
    end function

    integer(c_int) function spk_gemm_get_info(plan, info) result(status)
        type(spk_gemm), intent(in) :: plan
        type(spk_gemm_info), intent(out) :: info
        type(spk_gemm_info), target :: filled
        interface
            integer(c_int) function c_gemm_get_info(plan, info) bind(C, name='spk_gemm_get_info')
                import
                type(spk_gemm), value :: plan
                type(c_ptr), value :: info
            end function
        end interface
        status = c_gemm_get_info(plan, c_loc(filled))
        if (status /= SPK_OK) return
        info = filled
        info%variant(length_of(c_loc(filled%variant(1:1))) + 1:) = ''
        info%driver(length_of(c_loc(filled%driver(1:1))) + 1:) = ''
        info%split(length_of(c_loc(filled%split(1:1))) + 1:) = ''
    end function

    integer(c_int) function spk_wave_choose(w, parameter, value) result(status)
        type(spk_wave), intent(in) :: w
        character(*), intent(in) :: parameter, value
        interface
            integer(c_int) function c_wave_choose(w, parameter, value) &
                    bind(C, name='spk_wave_choose')
                import
                type(spk_wave), value :: w
                character(kind=c_char), intent(in) :: parameter(*), value(*)
            end function
        end interface
        status = c_wave_choose(w, to_c(parameter), to_c(value))
    end function

    integer(c_int) function spk_wave_get_info(w, info) result(status)
        type(spk_wave), intent(in) :: w
        type(spk_wave_info), intent(out) :: info
        type(spk_wave_info), target :: filled
        interface
            integer(c_int) function c_wave_get_info(w, info) bind(C, name='spk_wave_get_info')
                import
                type(spk_wave), value :: w
                type(c_ptr), value :: info
            end function
        end interface
        status = c_wave_get_info(w, c_loc(filled))
        if (status /= SPK_OK) return
        info = filled
        info%variant(length_of(c_loc(filled%variant(1:1))) + 1:) = ''
    end function
end module
