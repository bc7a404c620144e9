module gorun

go 1.17
