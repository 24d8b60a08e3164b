package analysis

var distancesJob Definition
