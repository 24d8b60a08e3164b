package analysis

var prepareJob Definition
