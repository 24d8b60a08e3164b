package analysis

var projectJob Definition
