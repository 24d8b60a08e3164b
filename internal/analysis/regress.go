package analysis

var regressJob Definition
