// Generic functions, a global variable, and a pointer into a stack that moves during the call.
package main

type Order struct {
	ID   int
	Town string
}

type Town string

type Box[T any] struct{ Content T }

var sold = 40
var sink any

//go:noinline
func Larger[T ~int | ~string](a, b T) T {
	return max(a, b)
}

//go:noinline
func First[T any](items []T, count int) T {
	sink = items[count-1]
	return items[0]
}

//go:noinline
func (box *Box[T]) Put(content T, count int) int {
	box.Content = content
	return count
}

//go:noinline
func fill(out *int, depth int) {
	var room [256]int
	if depth > 0 {
		fill(&room[depth], depth-1)
	}
	*out = depth + room[depth]
}

func main() {
	sold += Larger(3, 4)
	Larger[Town]("north", "south")
	First([]string{"a", "north"}, 2)
	First([]*Order{{1, "east"}, {2, "west"}}, 2)
	(&Box[Town]{}).Put("south", 3)
	total := 0
	fill(&total, 100)
	sold += total
}
