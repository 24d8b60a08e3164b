package analysis

var gpcaJob Definition
