! Modules, arrays, mathematics and files in Fortran, with a known number of calls.
module shapes
    implicit none
contains
    real(8) function diagonal(side)
        real(8), intent(in) :: side
        diagonal = sqrt(2 * side**2)
    end function

    recursive integer function factorial(n) result(answer)
        integer, intent(in) :: n
        answer = 1
        if (n > 1) answer = n * factorial(n - 1)
    end function
end module

program numbers
    use shapes
    implicit none
    real(8), allocatable :: ones(:, :)
    real(8) :: total, stored
    integer :: i, unit

    total = 0
    do i = 1, 100
        total = total + diagonal(real(i, 8))
    end do
    open (newunit=unit, status='scratch')
    write (unit, *) total
    rewind (unit)
    read (unit, *) stored
    close (unit)

    allocate (ones(40, 40), source=1d0)
    print '(f0.3, 1x, i0, 1x, f0.1, 1x, f0.6)', stored, factorial(10), sum(matmul(ones, ones)), &
        exp(sin(stored))
end program
