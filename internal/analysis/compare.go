package analysis

var compareJob Definition
