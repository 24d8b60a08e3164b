package analysis

var geodesicJob Definition
