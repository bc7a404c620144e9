//go:build go1.18
// +build go1.18

package main

type ring[T any] struct {
	items []T
	next  int
}

func (r *ring[T]) put(item T) {
	r.items[r.next] = item
	r.next = (r.next + 1) % len(r.items)
}

//go:noinline
func (r *ring[T]) fill(item T) {
	for i := 0; i < 300000; i++ {
		r.put(item)
	}
}

func init() {
	tasks = append(tasks, func() {
		(&ring[int]{items: make([]int, 7)}).fill(1)
		(&ring[struct{ a, b string }]{items: make([]struct{ a, b string }, 7)}).fill(struct{ a, b string }{})
	})
}
