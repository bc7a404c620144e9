// The core of a log server: it parses requests, indexes their words and ranks them.
package main

import (
	"sort"
	"strconv"
	"strings"
)

type request struct {
	path   string
	status int
}

type index struct {
	hits   map[string]int
	digest uint32
}

func parseRequest(line string) (request, bool) {
	fields := strings.Fields(line)
	if len(fields) != 4 {
		return request{}, false
	}
	status, err := strconv.Atoi(fields[3])
	return request{path: strings.ToLower(fields[1]), status: status}, err == nil
}

func mix(hash uint32, b byte) uint32 {
	return (hash ^ uint32(b)) * 16777619
}

func checksum(hash uint32, text string) uint32 {
	for i := 0; i < len(text); i++ {
		hash = mix(hash, text[i])
	}
	return hash
}

func (x *index) add(r request) {
	for _, word := range strings.Split(r.path, "/") {
		x.hits[word]++
	}
}

func (x *index) top(count int) []string {
	words := make([]string, 0, len(x.hits))
	for word := range x.hits {
		words = append(words, word)
	}
	sort.Slice(words, func(i, j int) bool { return x.hits[words[i]] > x.hits[words[j]] })
	return words[:min(count, len(words))]
}

func (x *index) handle(body string) []string {
	for round := 0; round < 24; round++ {
		x.digest = checksum(x.digest, body)
	}
	for _, line := range strings.Split(body, "\n") {
		if r, ok := parseRequest(line); ok && r.status == 200 {
			x.add(r)
		}
	}
	return x.top(10)
}

func sampleBody() string {
	var body strings.Builder
	for i := 0; i < 2000; i++ {
		body.WriteString("GET /API/users/" + strconv.Itoa(i*i%499) + "/orders HTTP/1.1 200\n")
	}
	return body.String()
}

func serve(batches int) {
	x := index{hits: map[string]int{}}
	body := sampleBody()
	for i := 0; i < batches; i++ {
		x.handle(body)
	}
	println(x.digest)
}

var start, stop = func() {}, func() {}

func main() {
	start()
	serve(1000)
	stop()
}
