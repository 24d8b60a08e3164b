package analysis

var barycenterJob Definition
