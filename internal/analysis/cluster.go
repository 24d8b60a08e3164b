package analysis

var clusterJob Definition
