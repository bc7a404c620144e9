//go:build go1.18
// +build go1.18

package main

type box[T any] struct{ item T }

func (b *box[T]) peek() { report() }

//go:noinline
func (b *box[T]) open() { b.peek() }

func init() {
	cases = append(cases, func() { new(box[int]).open() })
}
