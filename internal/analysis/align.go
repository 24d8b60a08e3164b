package analysis

var alignJob Definition
