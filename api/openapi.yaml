components:
  schemas:
    AlignParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        amount:
          description: "How much of the way to move. Default: 1."
          format: double
          maximum: 1
          minimum: 0
          type: number
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        max_points:
          description: "Above 1-D, the most points of a measure that its map is fitted on; the map then moves every point. Default: 2048."
          format: int64
          maximum: 100000
          minimum: 1
          type: integer
        reference:
          description: "The id of the measure to move the others onto; it need not be selected. Default: the barycenter."
          type: string
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
      type: object
    AlignRequest:
      additionalProperties: false
      description: A new dataset in which each measure has moved onto the barycenter, or a reference, along its optimal map.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/AlignParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - align
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/AlignResult"
    AlignResult:
      additionalProperties: false
      properties:
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        dataset_id:
          description: The new dataset.
          type: string
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        distances:
          description: Each measure's W2 distance from the reference before it moved; above 1-D, as fitted on max_points.
          items:
            format: double
            type: number
          type: array
        ids:
          items:
            type: string
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        moved:
          description: The root mean square distance that each measure's mass moved.
          items:
            format: double
            type: number
          type: array
        params:
          $ref: "#/components/schemas/AlignParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        reference:
          $ref: "#/components/schemas/Measure"
          description: What the measures were moved toward.
      required:
        - dataset_id
        - reference
        - distances
        - moved
        - params
        - diagnostics
        - columns
        - ids
      type: object
    ArrayEntry:
      additionalProperties: false
      properties:
        name:
          type: string
        shape:
          items:
            format: int64
            type: integer
          type: array
      required:
        - name
        - shape
      type: object
    BarycenterBand:
      additionalProperties: false
      properties:
        critical_value:
          description: The band's half-width in standard errors.
          format: double
          type: number
        lower:
          items:
            format: double
            type: number
          type: array
        of:
          description: The field of the barycenter that the band surrounds. Around quantiles it holds at all levels at once; around weights, node by node.
          enum:
            - quantiles
            - weights
          type: string
        standard_error:
          items:
            format: double
            type: number
          type: array
        upper:
          items:
            format: double
            type: number
          type: array
      required:
        - of
        - lower
        - upper
        - standard_error
        - critical_value
      type: object
    BarycenterGroup:
      additionalProperties: false
      properties:
        band:
          $ref: "#/components/schemas/BarycenterBand"
          description: With bootstrap.
        barycenter:
          $ref: "#/components/schemas/Measure"
        certificate:
          $ref: "#/components/schemas/GapCertificate"
          description: For method penalized.
        count:
          description: The number of measures of positive weight.
          format: int64
          type: integer
        frechet_variance:
          description: The weighted mean squared Wasserstein distance from the barycenter to the measures. Where it takes extra solves, it is given only with group_by.
          format: double
          type: number
        ids:
          items:
            type: string
          type: array
        name:
          description: The label's value.
          type: string
        objective:
          description: The value of what the method minimises.
          format: double
          type: number
        reduction:
          $ref: "#/components/schemas/CloudReduction"
          description: For method free_support, if any measure had more than max_points points.
        risk:
          $ref: "#/components/schemas/BarycenterRisk"
          description: For method exact, of two or more measures.
        selection:
          $ref: "#/components/schemas/EpsilonSelection"
          description: With epsilon auto.
        variance_bound:
          $ref: "#/components/schemas/VarianceBound"
          description: For method sinkhorn with a floor.
        weight:
          description: The group's share of the total weight.
          format: double
          type: number
      required:
        - name
        - ids
        - weight
        - barycenter
        - count
        - objective
      type: object
    BarycenterParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        bandwidth:
          description: "The standard deviation of the Gaussian kernel: one number, or one per column. Default: Silverman's rule for kernel, no smoothing for euclidean."
          oneOf:
            - type: number
            - items:
                type: number
              type: array
          x-methods:
            - kernel
            - euclidean
        bootstrap:
          description: "The number of resamples of whole measures from which to draw a confidence band. Default: no band."
          format: int64
          maximum: 100000
          minimum: 20
          type: integer
          x-methods:
            - exact
            - sinkhorn
            - penalized
            - kernel
            - euclidean
        confidence:
          description: "The band's confidence level. Default: 0.95."
          format: double
          maximum: 0.999
          minimum: 0.5
          type: number
          x-methods:
            - exact
            - sinkhorn
            - penalized
            - kernel
            - euclidean
        debiased:
          description: Remove the blur that epsilon adds.
          type: boolean
          x-methods:
            - sinkhorn
        epsilon:
          description: "The entropic regularisation in squared data units, or \"auto\" to choose it from the data. Default: auto for samples; twice the squared grid step for histograms, or when debiased."
          oneOf:
            - description: A positive number.
              type: number
            - description: The word "auto".
              examples:
                - auto
              type: string
          x-methods:
            - sinkhorn
        epsilon_rule:
          description: "How \"auto\" chooses. Default: covariance."
          enum:
            - covariance
            - goldenshluger_lepski
          type: string
          x-methods:
            - sinkhorn
        floor:
          description: "The least mass of any node; below 1 over the number of nodes. Default: 0."
          exclusiveMaximum: 1
          format: double
          minimum: 0
          type: number
          x-methods:
            - sinkhorn
            - penalized
        gamma:
          description: The weight of the squared Sobolev norm of the density. Required.
          format: double
          maximum: 1e+200
          minimum: 1e-200
          type: number
          x-methods:
            - penalized
        grid:
          $ref: "#/components/schemas/GridSpec"
          description: "The nodes that measures are binned to. Default: the histograms' own, or the samples' bounding box."
          x-methods:
            - sinkhorn
            - penalized
            - kernel
            - euclidean
        group_by:
          description: A label; adds one barycenter for each of its values.
          type: string
        levels:
          description: "In 1-D, the number of equal probability cells. Default: 200."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        max_points:
          description: "A measure with more points is reduced to this many, by a seeded stratified sample. Default: 2000, or support_size if that is larger."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
          x-methods:
            - free_support
        method:
          description: "Default: exact in 1-D, sinkhorn in 2-D and 3-D, free_support above."
          enum:
            - exact
            - sinkhorn
            - free_support
            - penalized
            - kernel
            - euclidean
          type: string
        order:
          description: "The highest derivative in the Sobolev norm. Default: the dimension."
          format: int64
          maximum: 3
          minimum: 1
          type: integer
          x-methods:
            - penalized
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        support_size:
          description: "The number of points in the barycenter. Default: that of the largest measure, up to 1000."
          format: int64
          maximum: 100000
          minimum: 1
          type: integer
          x-methods:
            - free_support
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
        weights:
          description: "One non-negative number per selected measure, or the name of a numeric label. Default: equal."
          oneOf:
            - items:
                type: number
              type: array
            - description: The name of a numeric label.
              type: string
        within_bin:
          description: "For 1-D histograms under exact methods: mass is spread over each bin (uniform, the default) or lies at its centre."
          enum:
            - uniform
            - center
          type: string
      type: object
    BarycenterRequest:
      additionalProperties: false
      description: The mean of the measures under the Wasserstein metric, overall or by group.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/BarycenterParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - barycenter
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/BarycenterResult"
    BarycenterResult:
      additionalProperties: false
      properties:
        band:
          $ref: "#/components/schemas/BarycenterBand"
          description: With bootstrap.
        barycenter:
          $ref: "#/components/schemas/Measure"
        certificate:
          $ref: "#/components/schemas/GapCertificate"
          description: For method penalized.
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        count:
          description: The number of measures of positive weight.
          format: int64
          type: integer
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        frechet_variance:
          description: The weighted mean squared Wasserstein distance from the barycenter to the measures. Where it takes extra solves, it is given only with group_by.
          format: double
          type: number
        groups:
          description: With group_by, one for each value of the label.
          items:
            $ref: "#/components/schemas/BarycenterGroup"
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        objective:
          description: The value of what the method minimises.
          format: double
          type: number
        params:
          $ref: "#/components/schemas/BarycenterParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        reduction:
          $ref: "#/components/schemas/CloudReduction"
          description: For method free_support, if any measure had more than max_points points.
        risk:
          $ref: "#/components/schemas/BarycenterRisk"
          description: For method exact, of two or more measures.
        selection:
          $ref: "#/components/schemas/EpsilonSelection"
          description: With epsilon auto.
        variance_bound:
          $ref: "#/components/schemas/VarianceBound"
          description: For method sinkhorn with a floor.
      required:
        - params
        - diagnostics
        - columns
        - barycenter
        - count
        - objective
      type: object
    BarycenterRisk:
      additionalProperties: false
      properties:
        between:
          description: "The term due to having n measures: the integrated variance of their quantile functions, over n."
          format: double
          type: number
        bound:
          description: The sum of the two terms.
          format: double
          type: number
        j2:
          description: The integral of F(1−F)/f, estimated from the barycenter.
          format: double
          type: number
        sample_size:
          description: p, the size of the smallest sample. Histograms that are not counts have none.
          format: double
          type: number
        sampling:
          description: "The term due to having p points in each: 2·j2/(p+1). It is 0 without a sample_size."
          format: double
          type: number
      required:
        - between
        - sampling
        - bound
        - j2
      type: object
    CloudReduction:
      additionalProperties: false
      properties:
        ids:
          description: The measures that were reduced.
          items:
            type: string
          type: array
        method:
          description: How the points were chosen.
          type: string
        points:
          description: The most points that each measure kept.
          format: int64
          type: integer
      required:
        - method
        - points
        - ids
      type: object
    ClusterCandidate:
      additionalProperties: false
      properties:
        clusters:
          format: int64
          type: integer
        explained:
          format: double
          type: number
        silhouette:
          format: double
          type: number
      required:
        - clusters
        - explained
        - silhouette
      type: object
    ClusterParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        clusters:
          description: "The number of clusters. Default: that from 2 to 8 with the best mean silhouette."
          format: int64
          maximum: 1000
          minimum: 1
          type: integer
        domain:
          description: "In 1-D, the interval that every fitted measure must lie in. Default: a histogram's outer edges, or the range of the samples."
          items:
            format: double
            type: number
          maxItems: 2
          minItems: 2
          type: array
        levels:
          description: "In 1-D, the number of equal probability cells. Default: 200."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        max_points:
          description: "Above 1-D, a measure with more points, or more occupied bins, is first reduced to this many. Default: 4096."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        restarts:
          description: "The number of seeded starts, of which the best is kept. Default: 10."
          format: int64
          maximum: 1000
          minimum: 1
          type: integer
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        support_size:
          description: "Above 1-D, the most atoms that the barycenter may have. Default: 1024."
          format: int64
          maximum: 100000
          minimum: 1
          type: integer
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
        within_bin:
          description: "For 1-D histograms under exact methods: mass is spread over each bin (uniform, the default) or lies at its centre."
          enum:
            - uniform
            - center
          type: string
      type: object
    ClusterRequest:
      additionalProperties: false
      description: Groups of similar measures, by Wasserstein k-means.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/ClusterParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - cluster
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/ClusterResult"
    ClusterResult:
      additionalProperties: false
      properties:
        agreeing_restarts:
          description: How many restarts reached this objective. If only one did, more may find a better one.
          format: int64
          type: integer
        assignments:
          description: Each measure's place in centers and clusters, from 0.
          items:
            format: int64
            type: integer
          type: array
        centers:
          description: Each cluster's barycenter, from the largest cluster down.
          items:
            $ref: "#/components/schemas/Measure"
          type: array
        clusters:
          items:
            $ref: "#/components/schemas/ClusterSummary"
          type: array
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        distances:
          description: Each measure's distance (not squared) from its centre.
          items:
            format: double
            type: number
          type: array
        explained:
          description: The share of total_variance that lies between the clusters.
          format: double
          type: number
        ids:
          items:
            type: string
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        objective:
          description: The mean of their squares, which k-means minimises.
          format: double
          type: number
        params:
          $ref: "#/components/schemas/ClusterParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        reduced:
          description: How many measures were reduced to max_points.
          format: int64
          type: integer
        scores:
          description: Each measure's place on the two leading principal axes of that space, to plot.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        selection:
          description: If clusters was not given, the numbers that were tried.
          items:
            $ref: "#/components/schemas/ClusterCandidate"
          type: array
        silhouette:
          description: Their mean.
          format: double
          type: number
        silhouette_sample:
          description: If set, silhouettes were measured against a seeded sample of this many members of each larger cluster.
          format: int64
          type: integer
        silhouettes:
          description: "For each measure, from −1 to 1: how much nearer it is to its own cluster than to the next."
          items:
            format: double
            type: number
          type: array
        tangent_share:
          description: Above 1-D, the share of the mean squared Wasserstein distance from the barycenter that the tangent space holds.
          format: double
          type: number
        tangent_space:
          description: True above 1-D, where distances, variances and means are those of the tangent space at the barycenter, which approximate Wasserstein ones.
          type: boolean
        total_variance:
          description: The mean squared distance of the measures from their barycenter.
          format: double
          type: number
      required:
        - assignments
        - centers
        - clusters
        - distances
        - objective
        - explained
        - silhouettes
        - silhouette
        - agreeing_restarts
        - params
        - diagnostics
        - columns
        - ids
        - tangent_space
        - total_variance
        - scores
      type: object
    ClusterSummary:
      additionalProperties: false
      properties:
        count:
          format: int64
          type: integer
        frechet_variance:
          description: The mean squared distance of its measures from its centre.
          format: double
          type: number
        nearest:
          description: The id of its measure that is nearest to its centre.
          type: string
        silhouette:
          description: The mean over its measures.
          format: double
          type: number
      required:
        - count
        - frechet_variance
        - silhouette
        - nearest
      type: object
    Coefficient:
      additionalProperties: false
      properties:
        direction:
          anyOf:
            - items:
                type: number
              type: array
            - items:
                items:
                  type: number
                type: array
              type: array
          description: "What a unit score adds to the barycenter: a number for each quantile (in 1-D) or weight (for euclidean), else a vector for each point."
        level:
          type: string
        predictor:
          type: string
        size:
          description: The distance that it moves the barycenter.
          format: double
          type: number
      required:
        - predictor
        - size
        - direction
      type: object
    CompareParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        domain:
          description: "In 1-D, the interval that every fitted measure must lie in. Default: a histogram's outer edges, or the range of the samples."
          items:
            format: double
            type: number
          maxItems: 2
          minItems: 2
          type: array
        group_by:
          description: The label whose values are the groups.
          minLength: 1
          type: string
        levels:
          description: "In 1-D, the number of equal probability cells. Default: 200."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        max_points:
          description: "Above 1-D, a measure with more points, or more occupied bins, is first reduced to this many. Default: 4096."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        pairwise:
          description: "Also compare every two groups, of at most 50. Default: true for up to 12 groups."
          type: boolean
        permutations:
          description: "Default: 999, and 1000 more for each further 25 pairs, so that Holm's correction leaves room below 0.05."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        strata:
          description: A label, such as a site or a subject. Measures are exchanged only with others that have the same value.
          type: string
        support_size:
          description: "Above 1-D, the most atoms that the barycenter may have. Default: 1024."
          format: int64
          maximum: 100000
          minimum: 1
          type: integer
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
        within_bin:
          description: "For 1-D histograms under exact methods: mass is spread over each bin (uniform, the default) or lies at its centre."
          enum:
            - uniform
            - center
          type: string
      required:
        - group_by
      type: object
    CompareRequest:
      additionalProperties: false
      description: Whether groups of measures differ, in their barycenters or their spreads.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/CompareParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - compare
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/CompareResult"
    CompareResult:
      additionalProperties: false
      properties:
        assignments:
          description: Each measure's place in groups, from 0.
          items:
            format: int64
            type: integer
          type: array
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        distances:
          description: Each measure's distance (not squared) from its group's barycenter.
          items:
            format: double
            type: number
          type: array
        explained:
          description: The share of total_variance that lies between the groups.
          format: double
          type: number
        groups:
          items:
            $ref: "#/components/schemas/ComparedGroup"
          type: array
        ids:
          items:
            type: string
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        location:
          $ref: "#/components/schemas/PermutationTest"
          description: The test of whether the groups' barycenters differ.
        p_value:
          description: (1+b)/(1+B), if b of the B permutations gave a statistic as large.
          format: double
          type: number
        pairs:
          description: With pairwise, the same tests on every two groups.
          items:
            $ref: "#/components/schemas/ComparedPair"
          type: array
        params:
          $ref: "#/components/schemas/CompareParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        permuted:
          description: The statistic under the first 1000 permutations, to plot.
          items:
            format: double
            type: number
          type: array
        reduced:
          description: How many measures were reduced to max_points.
          format: int64
          type: integer
        scores:
          description: Each measure's place on the two leading principal axes of that space, to plot.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        spread:
          $ref: "#/components/schemas/PermutationTest"
          description: The test of whether their Fréchet variances differ.
        statistic:
          format: double
          type: number
        strata_explained:
          description: With strata, the share that lies between them.
          format: double
          type: number
        tangent_share:
          description: Above 1-D, the share of the mean squared Wasserstein distance from the barycenter that the tangent space holds.
          format: double
          type: number
        tangent_space:
          description: True above 1-D, where distances, variances and means are those of the tangent space at the barycenter, which approximate Wasserstein ones.
          type: boolean
        total_variance:
          description: The mean squared distance of the measures from their barycenter.
          format: double
          type: number
      required:
        - location
        - spread
        - explained
        - groups
        - assignments
        - distances
        - params
        - diagnostics
        - columns
        - ids
        - tangent_space
        - total_variance
        - scores
        - statistic
        - p_value
      type: object
    ComparedGroup:
      additionalProperties: false
      properties:
        barycenter:
          $ref: "#/components/schemas/Measure"
        count:
          format: int64
          type: integer
        frechet_variance:
          description: The mean squared distance of its measures from its barycenter.
          format: double
          type: number
        name:
          description: The label's value.
          type: string
      required:
        - name
        - count
        - frechet_variance
        - barycenter
      type: object
    ComparedPair:
      additionalProperties: false
      properties:
        a:
          type: string
        b:
          type: string
        confounded:
          description: "The two share no stratum, so they cannot be tested: their p-values are 1, and Holm's correction does not count them."
          type: boolean
        distance:
          description: Between their barycenters, not squared.
          format: double
          type: number
        location:
          $ref: "#/components/schemas/PairTest"
        p_holm:
          description: The p-value after Holm's correction for the number of pairs.
          format: double
          type: number
        p_value:
          format: double
          type: number
        spread:
          $ref: "#/components/schemas/PairTest"
        statistic:
          format: double
          type: number
      required:
        - a
        - b
        - distance
        - location
        - spread
        - statistic
        - p_value
        - p_holm
      type: object
    Component:
      additionalProperties: false
      properties:
        cumulative_explained:
          description: 1 − residual / total_variance.
          format: double
          type: number
        cumulative_explained_interval:
          description: With bootstrap, an interval for cumulative_explained.
          items:
            format: double
            type: number
          type: array
        direction:
          anyOf:
            - items:
                type: number
              type: array
            - items:
                items:
                  type: number
                type: array
              type: array
          description: "What a unit score adds to the barycenter: a number for each quantile (in 1-D) or weight (for euclidean), else a vector for each point."
        explained:
          description: The share of total_variance that this component adds to those before it.
          format: double
          type: number
        explained_interval:
          description: With bootstrap, an interval for explained.
          items:
            format: double
            type: number
          type: array
        geodesic_ratio:
          description: "Above 1-D, the squared distance between the ends of range over the squared length of the path between them: 1 for a geodesic."
          format: double
          type: number
        modes:
          description: The barycenter moved along this component alone, by increasing t.
          items:
            $ref: "#/components/schemas/Mode"
          type: array
        range:
          description: "[lo, hi], which holds every score."
          items:
            format: double
            type: number
          type: array
        residual:
          description: The mean squared distance left by this component and those before it.
          format: double
          type: number
        tangent_explained:
          description: Above 1-D, the share of tangent_variance along this direction.
          format: double
          type: number
      required:
        - direction
        - range
        - residual
        - explained
        - cumulative_explained
        - modes
      type: object
    Dataset:
      additionalProperties: false
      properties:
        bytes:
          description: Its size in the store.
          format: int64
          type: integer
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        count:
          description: The number of measures.
          format: int64
          type: integer
        created_at:
          format: date-time
          type: string
        dimension:
          format: int64
          type: integer
        first_ids:
          description: The ids of the first 50 measures.
          items:
            type: string
          type: array
        id:
          type: string
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        job_id:
          description: The job that made it, if it was not uploaded.
          type: string
        kind:
          enum:
            - samples
            - histograms
          type: string
        labels:
          items:
            $ref: "#/components/schemas/LabelSummary"
          type: array
        name:
          type: string
        point_labels:
          items:
            $ref: "#/components/schemas/LabelSummary"
          type: array
        points:
          $ref: "#/components/schemas/PointCounts"
          description: For samples, the numbers of points.
        ranges:
          description: One for each column.
          items:
            $ref: "#/components/schemas/Range"
          type: array
        reading:
          $ref: "#/components/schemas/Reading"
          description: How an upload was understood, and what was skipped.
        recipe:
          description: The jobs that made this dataset from an upload, oldest first.
          items:
            $ref: "#/components/schemas/Derivation"
          type: array
        shape:
          description: For histograms, the number of bins on each axis.
          items:
            format: int64
            type: integer
          type: array
        spillover:
          description: Every measure has a spillover matrix, for the compensate step of a prepare job.
          type: boolean
      required:
        - id
        - name
        - created_at
        - bytes
        - kind
        - dimension
        - count
        - columns
        - ranges
        - first_ids
      type: object
    DatasetList:
      additionalProperties: false
      properties:
        datasets:
          items:
            $ref: "#/components/schemas/Dataset"
          type: array
        next_cursor:
          description: Pass it as cursor for the next page. Absent on the last page.
          type: string
      required:
        - datasets
      type: object
    Density:
      additionalProperties: false
      properties:
        x:
          items:
            format: double
            type: number
          type: array
        "y":
          items:
            format: double
            type: number
          type: array
      required:
        - x
        - "y"
      type: object
    Derivation:
      additionalProperties: false
      properties:
        dataset_id:
          description: The dataset that it read.
          type: string
        params:
          description: Its parameters, with all defaults resolved.
        type:
          description: The job's type.
          type: string
      required:
        - type
        - dataset_id
        - params
      type: object
    Diagnostics:
      additionalProperties: false
      properties:
        converged:
          type: boolean
        iterations:
          format: int64
          type: integer
        residual:
          description: The quantity that tolerance bounds.
          format: double
          type: number
        seconds:
          description: Time spent solving.
          format: double
          type: number
      required:
        - converged
        - iterations
        - residual
        - seconds
      type: object
    DistancesParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        against:
          description: "The id of a dataset whose measures are the matrix's columns. Default: all pairs within the dataset."
          type: string
        against_select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns of the against dataset. Default: all measures, and the columns with the same names."
        epsilon:
          description: "The weight of entropy, in the data's squared units. Default, or \"auto\": a tenth of the measures' median variance."
          oneOf:
            - description: A positive number.
              type: number
            - description: The word "auto".
              examples:
                - auto
              type: string
          x-methods:
            - sinkhorn
        grid:
          $ref: "#/components/schemas/GridSpec"
          description: "Bin the measures on this grid first. Default: no binning."
          x-methods:
            - sinkhorn
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        method:
          description: exact (the default) gives W2; sinkhorn its entropic relatives; sliced a Monte Carlo mean over 1-D projections, for very large clouds.
          enum:
            - exact
            - sinkhorn
            - sliced
          type: string
        plan:
          description: Also return the optimal plan. The job must have one pair.
          type: boolean
          x-methods:
            - exact
        projections:
          description: "The number of directions. Default: 192."
          format: int64
          maximum: 1000000
          minimum: 2
          type: integer
          x-methods:
            - sliced
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
        within_bin:
          description: "For 1-D histograms: mass is spread over each bin (uniform, the default) or lies at its centre."
          enum:
            - uniform
            - center
          type: string
          x-methods:
            - exact
      type: object
    DistancesRequest:
      additionalProperties: false
      description: Wasserstein distances between all pairs of measures, or against another dataset.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/DistancesParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - distances
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/DistancesResult"
    DistancesResult:
      additionalProperties: false
      properties:
        against:
          $ref: "#/components/schemas/Roster"
          description: The measures of the matrices' columns, when they come from another dataset.
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        divergence:
          description: "sinkhorn: entropic(μ,ν) − entropic(μ,μ)/2 − entropic(ν,ν)/2, in squared units."
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        entropic:
          description: "sinkhorn: ⟨C,U⟩ + ε·ΣU·log U. It can be negative."
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        ids:
          items:
            type: string
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        params:
          $ref: "#/components/schemas/DistancesParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        plan:
          $ref: "#/components/schemas/TransportPlan"
        sliced_w2:
          description: "sliced: the root of the mean W2² between projections."
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        standard_error:
          description: "sliced: the Monte Carlo error of sliced_w2."
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        transport_cost:
          description: "sinkhorn: the mean squared distance that the entropic plan U moves mass, ⟨C,U⟩."
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        w2:
          description: "exact: the Wasserstein distance, not squared."
          items:
            items:
              format: double
              type: number
            type: array
          type: array
      required:
        - params
        - diagnostics
        - ids
        - columns
      type: object
    Document:
      additionalProperties: false
      properties:
        axes:
          description: For histograms, the increasing bin centres of each dimension.
          items:
            items:
              type: number
            type: array
          type: array
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        edges:
          description: For 1-D histograms, the increasing bin edges, in place of axes.
          items:
            type: number
          type: array
        image:
          description: The first of two axes is the rows of a picture, top first.
          type: boolean
        kind:
          description: "Default: histograms if there are axes or edges, else samples."
          enum:
            - samples
            - histograms
          type: string
        measures:
          items:
            $ref: "#/components/schemas/DocumentMeasure"
          minItems: 1
          type: array
        time_columns:
          description: Columns that analyses leave out unless they are selected.
          items:
            type: string
          type: array
      required:
        - measures
      type: object
    DocumentMeasure:
      additionalProperties: false
      properties:
        id:
          anyOf:
            - type: string
            - type: number
            - type: boolean
          description: "Default: the measure's position, from 0."
        labels:
          additionalProperties:
            anyOf:
              - type: string
              - type: number
              - type: boolean
          type: object
        point_labels:
          additionalProperties:
            items:
              anyOf:
                - type: string
                - type: number
                - type: boolean
            type:
              - array
              - "null"
          description: For each name, one value for each point.
          type: object
        points:
          description: For samples, one list of coordinates for each point; in 1-D, plain numbers will do.
          items:
            anyOf:
              - type: number
              - items:
                  type: number
                type: array
          type: array
        spillover:
          $ref: "#/components/schemas/Spillover"
        total:
          description: What the weights summed to before they were scaled to 1.
          format: double
          minimum: 0
          type: number
        weights:
          description: "The mass or count of each point (default: equal) or of each bin, last axis fastest."
          items:
            type: number
          type: array
      type: object
    EpsilonSelection:
      additionalProperties: false
      properties:
        bias:
          description: The rule's estimate of squared bias.
          items:
            format: double
            type: number
          type: array
        boundary:
          description: Set if the choice is the first or the last candidate.
          enum:
            - lower
            - upper
          type: string
        candidates:
          description: The values tried, in increasing order.
          items:
            format: double
            type: number
          type: array
        criterion:
          description: Their sum, which the choice minimises.
          items:
            format: double
            type: number
          type: array
        epsilon:
          description: The choice.
          format: double
          type: number
        iterations:
          description: Of all the solves that the choice took.
          format: int64
          type: integer
        note:
          type: string
        replicates:
          description: The number of resamples.
          format: int64
          type: integer
        rule:
          enum:
            - covariance
            - goldenshluger_lepski
            - bandwidth
          type: string
        variance:
          description: The rule's penalty for variance.
          items:
            format: double
            type: number
          type: array
      required:
        - rule
        - epsilon
        - candidates
        - replicates
        - iterations
      type: object
    ErrorDetail:
      additionalProperties: false
      properties:
        location:
          description: Where the error occurred, e.g. 'body.items[3].tags' or 'path.thing-id'
          type: string
        message:
          description: Error message text
          type: string
        value:
          description: The value at the given location
      type: object
    FigureEntry:
      additionalProperties: false
      properties:
        caption:
          description: How to read it.
          type: string
        name:
          type: string
        png:
          description: The path of the figure as PNG.
          type: string
        svg:
          description: The path of the figure as SVG.
          type: string
        title:
          type: string
      required:
        - name
        - title
        - svg
        - png
      type: object
    FigureList:
      additionalProperties: false
      properties:
        figures:
          items:
            $ref: "#/components/schemas/FigureEntry"
          type: array
      required:
        - figures
      type: object
    GPCAParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        bootstrap:
          description: In 1-D, the number of resamples behind intervals for the explained shares.
          format: int64
          maximum: 100000
          minimum: 20
          type: integer
        components:
          description: "Default: 2, or 1 if the data has no more."
          format: int64
          maximum: 50
          minimum: 1
          type: integer
        confidence:
          description: "With bootstrap, the intervals' coverage. Default: 0.95."
          exclusiveMaximum: 1
          format: double
          minimum: 0.5
          type: number
        domain:
          description: "In 1-D, the interval that every fitted measure must lie in. Default: a histogram's outer edges, or the range of the samples."
          items:
            format: double
            type: number
          maxItems: 2
          minItems: 2
          type: array
        grid:
          $ref: "#/components/schemas/GridSpec"
          description: "The grid that densities are compared on. Default: a histogram's own."
          x-methods:
            - euclidean
        levels:
          description: "In 1-D, the number of equal probability cells. Default: 200."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        max_points:
          description: "Above 1-D, a measure with more points, or more occupied bins, is first reduced to this many. Default: 4096."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        method:
          description: nested (the default) fits one geodesic component after another; global, in 1-D, fits them together; log is PCA in the tangent space; euclidean is PCA of the densities.
          enum:
            - nested
            - global
            - log
            - euclidean
          type: string
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        support_size:
          description: "Above 1-D, the most atoms that the barycenter may have. Default: 1024."
          format: int64
          maximum: 100000
          minimum: 1
          type: integer
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
        within_bin:
          description: "For 1-D histograms under exact methods: mass is spread over each bin (uniform, the default) or lies at its centre."
          enum:
            - uniform
            - center
          type: string
      type: object
    GPCARequest:
      additionalProperties: false
      description: "The main ways in which the measures vary: geodesic principal components."
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/GPCAParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - gpca
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/GPCAResult"
    GPCAResult:
      additionalProperties: false
      properties:
        barycenter:
          $ref: "#/components/schemas/Measure"
          description: "What the components move: quantiles in 1-D, points above. For euclidean, the mean of the histograms."
        bin_sizes:
          description: For euclidean on unequal bins, each bin's size over the mean size. Squared differences of mass are divided by it.
          items:
            format: double
            type: number
          type: array
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        components:
          items:
            $ref: "#/components/schemas/Component"
          type: array
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        ids:
          items:
            type: string
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        invalid_reconstructions:
          description: "How many reconstructions are no distribution: for log in 1-D, out of order or outside the domain; for euclidean, negative somewhere."
          format: int64
          type: integer
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        params:
          $ref: "#/components/schemas/GPCAParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        reduced:
          description: How many measures were reduced to max_points. Their distances are those of the reduced measures.
          format: int64
          type: integer
        residuals:
          description: Each measure's squared distance from its reconstruction.
          items:
            format: double
            type: number
          type: array
        scores:
          description: One row a measure, one column a component.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        tangent_variance:
          description: Above 1-D, the part of total_variance that the tangent space holds.
          format: double
          type: number
        total_variance:
          description: The mean squared distance of the measures from the barycenter.
          format: double
          type: number
      required:
        - barycenter
        - total_variance
        - components
        - scores
        - residuals
        - params
        - diagnostics
        - columns
        - ids
      type: object
    GapCertificate:
      additionalProperties: false
      properties:
        gap:
          description: The objective less the lower bound.
          format: double
          type: number
        lower_bound:
          description: No density on the grid has a smaller objective.
          format: double
          type: number
        penalty:
          description: The part of the objective that is gamma times the squared Sobolev norm.
          format: double
          type: number
        relative_gap:
          description: The gap as a share of the objective, which tolerance bounds.
          format: double
          type: number
      required:
        - lower_bound
        - gap
        - relative_gap
        - penalty
      type: object
    GeodesicParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        debiased:
          description: Remove the blur that epsilon adds.
          type: boolean
          x-methods:
            - sinkhorn
        epsilon:
          description: "The weight of entropy, in the data's squared units. Default, or \"auto\": twice the squared grid step."
          oneOf:
            - description: A positive number.
              type: number
            - description: The word "auto".
              examples:
                - auto
              type: string
          x-methods:
            - sinkhorn
        from:
          description: "The id of the measure at time 0. Default: the first, if there are two."
          type: string
        grid:
          $ref: "#/components/schemas/GridSpec"
          description: "The grid on which measures are binned. Default: the histograms' own, or one that covers both samples."
          x-methods:
            - sinkhorn
        levels:
          description: "In 1-D, the number of equal probability cells. Default: 200."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        method:
          description: exact (the default) moves mass along the optimal plan; sinkhorn gives smooth barycenters on a grid; euclidean is the mixture.
          enum:
            - exact
            - sinkhorn
            - euclidean
          type: string
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        times:
          description: "Times from 0 to 1. Default: 0, 0.25, 0.5, 0.75 and 1."
          items:
            format: double
            type: number
          maxItems: 1000
          minItems: 1
          type: array
        to:
          description: "The id of the measure at time 1. Default: the other, if there are two."
          type: string
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
        within_bin:
          description: "For 1-D histograms under exact methods: mass is spread over each bin (uniform, the default) or lies at its centre."
          enum:
            - uniform
            - center
          type: string
      type: object
    GeodesicRequest:
      additionalProperties: false
      description: The shortest path from one measure to another, beside their mixture.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/GeodesicParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - geodesic
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/GeodesicResult"
    GeodesicResult:
      additionalProperties: false
      properties:
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        params:
          $ref: "#/components/schemas/GeodesicParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        steps:
          items:
            $ref: "#/components/schemas/GeodesicStep"
          type: array
        w2:
          description: "exact: the length of the path, which is the distance between its ends."
          format: double
          type: number
      required:
        - steps
        - params
        - diagnostics
        - columns
      type: object
    GeodesicStep:
      additionalProperties: false
      properties:
        measure:
          $ref: "#/components/schemas/Measure"
        mixture:
          $ref: "#/components/schemas/Measure"
          description: (1−t)·from + t·to, in which mass fades from one place to the other instead of moving.
        t:
          format: double
          type: number
      required:
        - t
        - measure
        - mixture
      type: object
    GridSpec:
      additionalProperties: false
      properties:
        max:
          description: "The last node on each axis. Default: the greatest value in the data."
          items:
            format: double
            type: number
          type: array
        min:
          description: "The first node on each axis. Default: the least value in the data."
          items:
            format: double
            type: number
          type: array
        size:
          description: "Nodes on each axis. Default: 256 in 1-D, 64 in 2-D, 32 in 3-D."
          items:
            format: int64
            type: integer
          type: array
      type: object
    Job:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        dataset_id:
          type: string
        error:
          description: Why it failed.
          type: string
        finished_at:
          format: date-time
          type: string
        id:
          type: string
        params:
          description: As submitted. The result has them with defaults resolved.
        progress:
          description: An estimate of the share that is done.
          format: double
          maximum: 1
          minimum: 0
          type: number
        restarts:
          description: How often it has lost its worker.
          format: int64
          type: integer
        result_bytes:
          description: The size of the result as JSON.
          format: int64
          type: integer
        result_url:
          description: The path of its result, once it has succeeded.
          type: string
        started_at:
          format: date-time
          type: string
        status:
          enum:
            - queued
            - running
            - succeeded
            - failed
            - canceled
          type: string
        time_limit:
          type: string
        type:
          type: string
      required:
        - id
        - type
        - dataset_id
        - params
        - status
        - progress
        - restarts
        - created_at
      type: object
    JobList:
      additionalProperties: false
      properties:
        jobs:
          items:
            $ref: "#/components/schemas/Job"
          type: array
        next_cursor:
          description: Pass it as cursor for the next page. Absent on the last page.
          type: string
      required:
        - jobs
      type: object
    JobRequest:
      discriminator:
        mapping:
          align: "#/components/schemas/AlignRequest"
          barycenter: "#/components/schemas/BarycenterRequest"
          cluster: "#/components/schemas/ClusterRequest"
          compare: "#/components/schemas/CompareRequest"
          distances: "#/components/schemas/DistancesRequest"
          geodesic: "#/components/schemas/GeodesicRequest"
          gpca: "#/components/schemas/GPCARequest"
          prepare: "#/components/schemas/PrepareRequest"
          project: "#/components/schemas/ProjectRequest"
          regress: "#/components/schemas/RegressRequest"
        propertyName: type
      oneOf:
        - $ref: "#/components/schemas/BarycenterRequest"
        - $ref: "#/components/schemas/GPCARequest"
        - $ref: "#/components/schemas/DistancesRequest"
        - $ref: "#/components/schemas/GeodesicRequest"
        - $ref: "#/components/schemas/ProjectRequest"
        - $ref: "#/components/schemas/PrepareRequest"
        - $ref: "#/components/schemas/AlignRequest"
        - $ref: "#/components/schemas/CompareRequest"
        - $ref: "#/components/schemas/RegressRequest"
        - $ref: "#/components/schemas/ClusterRequest"
    JobResult:
      anyOf:
        - $ref: "#/components/schemas/BarycenterResult"
        - $ref: "#/components/schemas/GPCAResult"
        - $ref: "#/components/schemas/DistancesResult"
        - $ref: "#/components/schemas/GeodesicResult"
        - $ref: "#/components/schemas/ProjectResult"
        - $ref: "#/components/schemas/PrepareResult"
        - $ref: "#/components/schemas/AlignResult"
        - $ref: "#/components/schemas/CompareResult"
        - $ref: "#/components/schemas/RegressResult"
        - $ref: "#/components/schemas/ClusterResult"
      description: The variant is that of the job's type.
    LabelSummary:
      additionalProperties: false
      properties:
        distinct:
          description: The number of different values.
          format: int64
          type: integer
        name:
          type: string
        values:
          description: The first 50 of them.
          items:
            type: string
          type: array
      required:
        - name
        - distinct
        - values
      type: object
    Measure:
      additionalProperties: false
      properties:
        axes:
          description: A grid's nodes, one list per dimension.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        density:
          $ref: "#/components/schemas/Density"
          description: In 1-D, a curve to plot.
        mean:
          items:
            format: double
            type: number
          type: array
        points:
          description: One list of coordinates per point.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        quantiles:
          description: In 1-D, the mean of the quantile function over each equal probability cell.
          items:
            format: double
            type: number
          type: array
        weights:
          description: One per point, or per node with the last axis fastest. They sum to 1.
          items:
            format: double
            type: number
          type: array
      required:
        - weights
        - mean
      type: object
    Mode:
      additionalProperties: false
      properties:
        measure:
          $ref: "#/components/schemas/Measure"
        negative_mass:
          description: For euclidean, the negative mass that was cut off to make a measure.
          format: double
          type: number
        t:
          format: double
          type: number
      required:
        - t
        - measure
      type: object
    PairTest:
      additionalProperties: false
      properties:
        p_holm:
          description: The p-value after Holm's correction for the number of pairs.
          format: double
          type: number
        p_value:
          format: double
          type: number
        statistic:
          format: double
          type: number
      required:
        - statistic
        - p_value
        - p_holm
      type: object
    PermutationTest:
      additionalProperties: false
      properties:
        p_value:
          description: (1+b)/(1+B), if b of the B permutations gave a statistic as large.
          format: double
          type: number
        permuted:
          description: The statistic under the first 1000 permutations, to plot.
          items:
            format: double
            type: number
          type: array
        statistic:
          format: double
          type: number
      required:
        - statistic
        - p_value
      type: object
    PointCounts:
      additionalProperties: false
      properties:
        max:
          description: In the largest measure.
          format: int64
          type: integer
        min:
          description: In the smallest measure.
          format: int64
          type: integer
        total:
          format: int64
          type: integer
      required:
        - total
        - min
        - max
      type: object
    Prediction:
      additionalProperties: false
      properties:
        adjustment:
          description: In 1-D, how far the linear fit had to move to become a distribution within the domain.
          format: double
          type: number
        at:
          additionalProperties:
            anyOf:
              - type: number
              - type: string
              - type: boolean
          type: object
        extrapolated:
          description: A numeric value lies outside the range of the data.
          type: boolean
        measure:
          $ref: "#/components/schemas/Measure"
        name:
          description: The setting, as text.
          type: string
      required:
        - name
        - at
        - measure
        - extrapolated
        - adjustment
      type: object
    PrepareOutcome:
      additionalProperties: false
      properties:
        center:
          description: What pooled standardisation subtracted from each column.
          items:
            format: double
            type: number
          type: array
        scale:
          description: What it then divided by.
          items:
            format: double
            type: number
          type: array
        totals:
          description: After a gate or subsampling, what is left of each measure, in the order of ids.
          items:
            format: double
            type: number
          type: array
        type:
          type: string
      required:
        - type
      type: object
    PrepareParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        drop_empty:
          description: Leave out a measure that a gate empties, instead of failing.
          type: boolean
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        steps:
          description: Applied in order; each sees the columns and units that the last one left.
          items:
            $ref: "#/components/schemas/PrepareStep"
          maxItems: 100
          type: array
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
      type: object
    PrepareRequest:
      additionalProperties: false
      description: Make a new dataset by compensating, transforming, gating and subsampling.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/PrepareParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - prepare
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/PrepareResult"
    PrepareResult:
      additionalProperties: false
      properties:
        dataset:
          $ref: "#/components/schemas/Summary"
          description: Its description.
        dataset_id:
          description: The new dataset.
          type: string
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        ids:
          items:
            type: string
          type: array
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        params:
          $ref: "#/components/schemas/PrepareParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        steps:
          items:
            $ref: "#/components/schemas/PrepareOutcome"
          type: array
        totals:
          description: Each measure's points, or the sum of its weights as uploaded, before the first step.
          items:
            format: double
            type: number
          type: array
      required:
        - dataset_id
        - dataset
        - totals
        - steps
        - params
        - diagnostics
        - ids
      type: object
    PrepareStep:
      additionalProperties: false
      properties:
        base:
          description: "For log. Default: e."
          exclusiveMinimum: 1
          format: double
          type: number
        center:
          description: "For standardize, with scale: the values of an earlier job, to put new data on the same scale."
          items:
            format: double
            type: number
          type: array
        cofactor:
          description: For asinh, which gives asinh(x / cofactor). Usually 5 for mass cytometry, and 150 or more for flow.
          exclusiveMinimum: 0
          format: double
          type: number
        columns:
          description: "The columns to keep, transform or gate on, by name or stain. Default for a transform: all but the instrument's clock."
          items:
            type: string
          minItems: 1
          type: array
        fraction:
          description: "For subsample, in place of size: the share of each measure's points to keep."
          exclusiveMinimum: 0
          format: double
          maximum: 1
          type: number
        max:
          description: "For rectangle: the greatest value kept in each column, or null for no bound."
          items:
            format: double
            type:
              - number
              - "null"
          type: array
        min:
          description: "For rectangle: the least value kept in each column, or null for no bound."
          items:
            format: double
            type:
              - number
              - "null"
          type: array
        offset:
          description: "For log, which gives log(x + offset). Default: 0."
          format: double
          type: number
        outside:
          description: "For a gate: keep the points outside it instead."
          type: boolean
        scale:
          description: See center.
          items:
            format: double
            type: number
          type: array
        scope:
          description: "For standardize: one mean and standard deviation from all points (pooled, the default), or each measure's own."
          enum:
            - pooled
            - measure
          type: string
        size:
          description: "For subsample: the most points to keep of each measure."
          format: int64
          minimum: 1
          type: integer
        spillover:
          $ref: "#/components/schemas/Spillover"
          description: "For compensate. Default: each FCS file's own matrix."
        type:
          enum:
            - columns
            - compensate
            - asinh
            - log
            - standardize
            - standardise
            - rectangle
            - polygon
            - subsample
          type: string
        vertices:
          description: "For polygon: its corners in order, each a pair of values of the two columns."
          items:
            items:
              format: double
              type: number
            type: array
          maxItems: 1000
          minItems: 3
          type: array
      required:
        - type
      type: object
    Problem:
      additionalProperties: false
      properties:
        detail:
          description: A human-readable explanation specific to this occurrence of the problem.
          examples:
            - Property foo is required but is missing.
          type: string
        errors:
          description: Optional list of individual error details
          items:
            $ref: "#/components/schemas/ErrorDetail"
          type: array
        instance:
          description: A URI reference that identifies the specific occurrence of the problem.
          examples:
            - https://example.com/error-log/abc123
          format: uri
          type: string
        status:
          description: HTTP status code
          examples:
            - 400
          format: int64
          type: integer
        title:
          description: A short, human-readable summary of the problem type. This value should not change between occurrences of the error.
          examples:
            - Bad Request
          type: string
        type:
          default: about:blank
          description: A URI reference to human-readable documentation for the error.
          examples:
            - https://example.com/errors/example
          format: uri
          type: string
      type: object
    ProjectParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        model:
          description: The id of a gpca job that succeeded.
          maxLength: 100
          minLength: 1
          type: string
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
      required:
        - model
      type: object
    ProjectRequest:
      additionalProperties: false
      description: Scores and residuals of new measures on the components of a finished gpca job.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/ProjectParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - project
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/ProjectResult"
    ProjectResult:
      additionalProperties: false
      properties:
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        ids:
          items:
            type: string
          type: array
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        p_values:
          description: (1 + the training residuals at least as large) / (1 + their number). A small value marks an odd measure.
          items:
            format: double
            type: number
          type: array
        params:
          $ref: "#/components/schemas/ProjectParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        reduced:
          description: How many measures were reduced to the model's max_points.
          format: int64
          type: integer
        residual_percentiles:
          description: The percentage of the training residuals that are below each residual.
          items:
            format: double
            type: number
          type: array
        residuals:
          description: Each measure's squared distance from its reconstruction.
          items:
            format: double
            type: number
          type: array
        scores:
          description: One row a measure, one column a component.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
      required:
        - scores
        - residuals
        - residual_percentiles
        - p_values
        - params
        - diagnostics
        - ids
      type: object
    Range:
      additionalProperties: false
      properties:
        column:
          type: string
        max:
          format: double
          type: number
        min:
          format: double
          type: number
        share_at_max:
          description: The same at the maximum, where a saturated detector piles points up.
          format: double
          type: number
        share_at_min:
          description: The share of all points at the minimum; for histograms, the mean mass of the first bin.
          format: double
          type: number
        stain:
          description: A cytometer channel's marker, which also selects it.
          type: string
        time:
          description: An instrument's clock, which analyses leave out unless it is selected.
          type: boolean
      required:
        - column
        - min
        - max
        - share_at_min
        - share_at_max
      type: object
    Reading:
      additionalProperties: false
      properties:
        background:
          description: What was taken to hold no mass in images.
          enum:
            - light
            - dark
            - transparent
            - mixed
          type: string
        decimal:
          type: string
        delimiter:
          type: string
        dropped_rows:
          description: Rows or points left out for a value that the missing option lists.
          format: int64
          type: integer
        empty_cells:
          description: Empty counts in a wide table, which were read as zero.
          format: int64
          type: integer
        files:
          description: The number of files that held measures.
          format: int64
          type: integer
        format:
          description: The format of the files; several are joined by commas.
          type: string
        id_column:
          type: string
        layout:
          enum:
            - wide
            - long
            - columns
          type: string
        notes:
          description: Each choice that was made, and each thing that was skipped or mended.
          items:
            type: string
          type: array
        rows:
          description: The rows of data in tables.
          format: int64
          type: integer
        weight_column:
          type: string
      required:
        - format
        - files
      type: object
    RegressParams:
      additionalProperties: false
      properties:
        accept_unconverged:
          description: Return the result of a solver that missed its tolerance, instead of failing.
          type: boolean
        at:
          anyOf:
            - description: One object a prediction.
              items:
                additionalProperties:
                  anyOf:
                    - type: number
                    - type: string
                    - type: boolean
                type: object
              type: array
            - additionalProperties:
                anyOf:
                  - type: number
                  - type: string
                  - type: boolean
                  - items:
                      anyOf:
                        - type: number
                        - type: string
                        - type: boolean
                    type: array
              description: For each predictor, one value or a list of them.
              type: object
            - description: For each prediction, the values in the order of predictors.
              items:
                anyOf:
                  - type: number
                  - type: string
                  - type: boolean
                  - items:
                      anyOf:
                        - type: number
                        - type: string
                        - type: boolean
                    type: array
              type: array
            - type: number
            - type: string
            - type: boolean
          description: "Where to predict, as in [{\"dose\": 10, \"site\": \"A\"}], {\"dose\": [0, 10]} or, for one predictor, [0, 10]. A predictor that is left out stays at its mean. Default: each predictor in turn, at five values or at its categories."
          examples:
            - - dose: 10
              - dose: 100
        categorical:
          description: Predictors to take as categories although they hold numbers, such as site codes.
          items:
            type: string
          maxItems: 32
          type: array
        domain:
          description: "In 1-D, the interval that predictions must lie in. Default: a histogram's outer edges; samples have no bounds, except that those with no negative value keep to 0 and above."
          items:
            format: double
            type: number
          maxItems: 2
          minItems: 2
          type: array
        levels:
          description: "In 1-D, the number of equal probability cells. Default: 200."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        max_iterations:
          description: The iterations after which a solver gives up.
          format: int64
          maximum: 100000000
          minimum: 1
          type: integer
        max_points:
          description: "Above 1-D, a measure with more points, or more occupied bins, is first reduced to this many. Default: 4096."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        permutations:
          description: "Default: 999."
          format: int64
          maximum: 1000000
          minimum: 1
          type: integer
        predictors:
          description: Labels. One whose values are all numbers is numeric, and one with none is categorical.
          items:
            type: string
          maxItems: 32
          minItems: 1
          type: array
        seed:
          description: "Seeds every random choice. Default: 0."
          format: int64
          type: integer
        select:
          $ref: "#/components/schemas/Selection"
          description: "The measures and columns to analyse. Default: all."
        support_size:
          description: "Above 1-D, the most atoms that the barycenter may have. Default: 1024."
          format: int64
          maximum: 100000
          minimum: 1
          type: integer
        tolerance:
          description: The residual at which an iterative solver stops. The default depends on the method.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          format: double
          type: number
        within_bin:
          description: "For 1-D histograms under exact methods: mass is spread over each bin (uniform, the default) or lies at its centre."
          enum:
            - uniform
            - center
          type: string
      required:
        - predictors
      type: object
    RegressRequest:
      additionalProperties: false
      description: How the measures depend on numeric and categorical labels, with predicted distributions.
      properties:
        dataset_id:
          type: string
        params:
          $ref: "#/components/schemas/RegressParams"
        time_limit:
          description: Fail the job if it runs for longer than this, such as 90s or 2h.
          type: string
        type:
          enum:
            - regress
          type: string
      required:
        - type
        - dataset_id
      type: object
      x-result: "#/components/schemas/RegressResult"
    RegressResult:
      additionalProperties: false
      properties:
        adjusted_r_squared:
          description: The same, allowing for the number of coefficients.
          format: double
          type: number
        barycenter:
          $ref: "#/components/schemas/Measure"
          description: "What the coefficients move: quantiles in 1-D, points above."
        coefficients:
          items:
            $ref: "#/components/schemas/Coefficient"
          type: array
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        diagnostics:
          $ref: "#/components/schemas/Diagnostics"
        ids:
          items:
            type: string
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
        p_value:
          description: (1+b)/(1+B), if b of the B permutations gave a statistic as large.
          format: double
          type: number
        params:
          $ref: "#/components/schemas/RegressParams"
          description: The parameters with all defaults resolved; submitting them repeats the job.
        permuted:
          description: The statistic under the first 1000 permutations, to plot.
          items:
            format: double
            type: number
          type: array
        predictions:
          description: One for each entry of params.at.
          items:
            $ref: "#/components/schemas/Prediction"
          type: array
        r_squared:
          description: 1 − the mean of residuals / total_variance.
          format: double
          type: number
        reduced:
          description: How many measures were reduced to max_points.
          format: int64
          type: integer
        residuals:
          description: Each measure's squared distance from its fit.
          items:
            format: double
            type: number
          type: array
        scores:
          description: Each measure's place on the two leading principal axes of that space, to plot.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        statistic:
          format: double
          type: number
        tangent_share:
          description: Above 1-D, the share of the mean squared Wasserstein distance from the barycenter that the tangent space holds.
          format: double
          type: number
        tangent_space:
          description: True above 1-D, where distances, variances and means are those of the tangent space at the barycenter, which approximate Wasserstein ones.
          type: boolean
        terms:
          description: One for each predictor.
          items:
            $ref: "#/components/schemas/Term"
          type: array
        total_variance:
          description: The mean squared distance of the measures from their barycenter.
          format: double
          type: number
      required:
        - r_squared
        - adjusted_r_squared
        - terms
        - predictions
        - barycenter
        - coefficients
        - residuals
        - params
        - diagnostics
        - columns
        - ids
        - tangent_space
        - total_variance
        - scores
        - statistic
        - p_value
      type: object
    Roster:
      additionalProperties: false
      properties:
        ids:
          items:
            type: string
          type: array
        labels:
          description: The measures' labels, in the order of ids.
          items:
            $ref: "#/components/schemas/RosterLabel"
          type: array
      required:
        - ids
      type: object
    RosterLabel:
      additionalProperties: false
      properties:
        name:
          type: string
        values:
          description: An empty value is missing.
          items:
            type: string
          type: array
      required:
        - name
        - values
      type: object
    Selection:
      additionalProperties: false
      properties:
        columns:
          description: Keep these columns, in this order. Histograms are summed over the others.
          items:
            type: string
          minItems: 1
          type: array
        ids:
          description: Keep these measures, in this order.
          items:
            type: string
          minItems: 1
          type: array
        where:
          additionalProperties:
            anyOf:
              - type: string
              - type: number
              - type: boolean
              - items:
                  anyOf:
                    - type: string
                    - type: number
                    - type: boolean
                minItems: 1
                type: array
          description: For each label, the value or values to keep. A point label keeps points instead of measures.
          type: object
      type: object
    Spillover:
      additionalProperties: false
      properties:
        columns:
          description: The channels, in the order of the rows and of the entries in each row.
          items:
            type: string
          maxItems: 512
          minItems: 1
          type: array
        matrix:
          description: Row i holds the share of dye i that each channel sees.
          items:
            items:
              format: double
              type: number
            type: array
          maxItems: 512
          type: array
      required:
        - columns
        - matrix
      type: object
    Summary:
      additionalProperties: false
      properties:
        columns:
          description: The names of the dimensions.
          items:
            type: string
          type: array
        count:
          description: The number of measures.
          format: int64
          type: integer
        dimension:
          format: int64
          type: integer
        first_ids:
          description: The ids of the first 50 measures.
          items:
            type: string
          type: array
        image:
          description: The first axis is the rows of a picture, top first.
          type: boolean
        kind:
          enum:
            - samples
            - histograms
          type: string
        labels:
          items:
            $ref: "#/components/schemas/LabelSummary"
          type: array
        point_labels:
          items:
            $ref: "#/components/schemas/LabelSummary"
          type: array
        points:
          $ref: "#/components/schemas/PointCounts"
          description: For samples, the numbers of points.
        ranges:
          description: One for each column.
          items:
            $ref: "#/components/schemas/Range"
          type: array
        recipe:
          description: The jobs that made this dataset from an upload, oldest first.
          items:
            $ref: "#/components/schemas/Derivation"
          type: array
        shape:
          description: For histograms, the number of bins on each axis.
          items:
            format: int64
            type: integer
          type: array
        spillover:
          description: Every measure has a spillover matrix, for the compensate step of a prepare job.
          type: boolean
      required:
        - kind
        - dimension
        - count
        - columns
        - ranges
        - first_ids
      type: object
    TableEntry:
      additionalProperties: false
      properties:
        columns:
          items:
            type: string
          type: array
        name:
          type: string
        rows:
          format: int64
          type: integer
        url:
          description: The path of its CSV file.
          type: string
      required:
        - name
        - columns
        - rows
        - url
      type: object
    TableList:
      additionalProperties: false
      properties:
        arrays:
          description: The arrays in format=npz.
          items:
            $ref: "#/components/schemas/ArrayEntry"
          type: array
        tables:
          description: The tables for format=csv, the main one first.
          items:
            $ref: "#/components/schemas/TableEntry"
          type: array
      required:
        - tables
        - arrays
      type: object
    Term:
      additionalProperties: false
      properties:
        levels:
          description: If it is categorical, its values. Coefficients compare the others with the first.
          items:
            type: string
          type: array
        p_value:
          description: From permutations of the other predictors' residuals.
          format: double
          type: number
        partial_r_squared:
          description: The share that it explains of what the other predictors leave.
          format: double
          type: number
        predictor:
          type: string
        range:
          description: If it is numeric, its least and greatest value.
          items:
            format: double
            type: number
          type: array
      required:
        - predictor
        - partial_r_squared
        - p_value
      type: object
    TransportPlan:
      additionalProperties: false
      properties:
        from:
          description: The index, from 0, of a point of the first measure; for a histogram, of a bin, last axis fastest.
          items:
            format: int32
            type: integer
          type: array
        from_points:
          description: The coordinates of each entry's origin.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
        mass:
          description: They sum to 1.
          items:
            format: double
            type: number
          type: array
        to:
          description: The same for the second measure.
          items:
            format: int32
            type: integer
          type: array
        to_points:
          description: The coordinates of each entry's destination.
          items:
            items:
              format: double
              type: number
            type: array
          type: array
      required:
        - from
        - to
        - mass
        - from_points
        - to_points
      type: object
    VarianceBound:
      additionalProperties: false
      properties:
        between:
          description: 32L²/(ε²n).
          format: double
          type: number
        bound:
          description: The sum of the two terms.
          format: double
          type: number
        lipschitz:
          description: L, the Lipschitz constant of the entropic value.
          format: double
          type: number
        sample_size:
          description: p, the size of the smallest sample. Histograms that are not counts have none, and p is then infinite.
          format: double
          type: number
        sampling:
          description: (2L/ε)(√(N/p) + 2ρ(N+√N)), for N nodes and floor ρ.
          format: double
          type: number
      required:
        - between
        - sampling
        - bound
        - lipschitz
      type: object
  securitySchemes:
    token:
      description: Needed if the server was started with --token-file.
      scheme: bearer
      type: http
info:
  description: Statistics on collections of distributions under the Wasserstein metric. Upload a dataset, submit a job, and fetch its result.
  title: wasserstat
  version: "1"
openapi: 3.1.0
paths:
  /v1/datasets:
    get:
      operationId: list-datasets
      parameters:
        - description: The most items to return.
          explode: false
          in: query
          name: limit
          schema:
            default: 100
            description: The most items to return.
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetList"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: List datasets
      tags:
        - Datasets
    post:
      operationId: upload-dataset
      parameters:
        - description: "A name to know the dataset by. Default: that of its file, if there is one."
          explode: false
          in: query
          name: name
          schema:
            description: "A name to know the dataset by. Default: that of its file, if there is one."
            maxLength: 200
            type: string
        - description: "One of json, csv, tsv, xlsx, parquet, npy, npz, fcs, png, jpeg, tiff or zip. Default: told from the first bytes."
          explode: false
          in: query
          name: format
          schema:
            description: "One of json, csv, tsv, xlsx, parquet, npy, npz, fcs, png, jpeg, tiff or zip. Default: told from the first bytes."
            type: string
        - description: Required for arrays. For a long table, histograms sums the rows that share coordinates.
          explode: false
          in: query
          name: kind
          schema:
            description: Required for arrays. For a long table, histograms sums the rows that share coordinates.
            enum:
              - samples
              - histograms
            type: string
        - description: "What a table holds: a histogram in each row (wide), a point in each row (long) or a 1-D sample in each column. Default: told from the header."
          explode: false
          in: query
          name: layout
          schema:
            description: "What a table holds: a histogram in each row (wide), a point in each row (long) or a 1-D sample in each column. Default: told from the header."
            enum:
              - wide
              - long
              - columns
            type: string
        - description: "The column that names the measures, or none for a table that is one measure. Default: a column named id or sample, else the first column of text."
          explode: false
          in: query
          name: id
          schema:
            description: "The column that names the measures, or none for a table that is one measure. Default: a column named id or sample, else the first column of text."
            type: string
        - description: "The columns or channels to keep as coordinates, separated by commas. Default: all that hold numbers."
          explode: true
          in: query
          name: columns
          schema:
            description: "The columns or channels to keep as coordinates, separated by commas. Default: all that hold numbers."
            items:
              type: string
            type:
              - array
              - "null"
        - description: The column of a long table that holds each row's count or mass.
          explode: false
          in: query
          name: weight
          schema:
            description: The column of a long table that holds each row's count or mass.
            type: string
        - description: Cells that mean a missing value, separated by commas; the word blank stands for an empty cell. Points that have one are dropped and counted.
          explode: true
          in: query
          name: missing
          schema:
            description: Cells that mean a missing value, separated by commas; the word blank stands for an empty cell. Points that have one are dropped and counted.
            items:
              type: string
            type:
              - array
              - "null"
        - description: "The encoding of text that has no byte-order mark, such as windows-1252. Default: utf-8."
          explode: false
          in: query
          name: charset
          schema:
            description: "The encoding of text that has no byte-order mark, such as windows-1252. Default: utf-8."
            type: string
        - description: "What separates a table's cells. Default: told from the first rows."
          explode: false
          in: query
          name: delimiter
          schema:
            description: "What separates a table's cells. Default: told from the first rows."
            enum:
              - comma
              - semicolon
              - tab
              - pipe
              - space
            type: string
        - description: "A table's decimal mark; the other sign may then group thousands. Default: told from the numbers."
          explode: false
          in: query
          name: decimal
          schema:
            description: "A table's decimal mark; the other sign may then group thousands. Default: told from the numbers."
            enum:
              - point
              - comma
            type: string
        - description: "The line of a table's header, from 1. Default: found below any titles."
          explode: false
          in: query
          name: header
          schema:
            description: "The line of a table's header, from 1. Default: found below any titles."
            format: int64
            minimum: 0
            type: integer
        - description: The sheet of a workbook, or the array of an NPZ file, to read.
          explode: false
          in: query
          name: sheet
          schema:
            description: The sheet of a workbook, or the array of an NPZ file, to read.
            type: string
        - description: "The data set to read from FCS files that hold several, from 1. Default: 1."
          explode: false
          in: query
          name: data_set
          schema:
            description: "The data set to read from FCS files that hold several, from 1. Default: 1."
            format: int64
            minimum: 0
            type: integer
        - description: "For images: true if dark pixels hold the mass, false if light ones do. Default: the border's shade is the background."
          explode: false
          in: query
          name: invert
          schema:
            description: "For images: true if dark pixels hold the mass, false if light ones do. Default: the border's shade is the background."
            enum:
              - "true"
              - "false"
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Document"
          application/octet-stream:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          multipart/form-data:
            schema:
              properties:
                file:
                  items:
                    contentMediaType: application/octet-stream
                    format: binary
                    type: string
                  type: array
                labels:
                  contentMediaType: application/octet-stream
                  description: A table of labels, joined to the measures by id.
                  format: binary
                  type: string
              required:
                - file
              type: object
        description: One file of any supported format under any content type, or a form of files.
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dataset"
          description: Created
          headers:
            Location:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Upload a dataset
      tags:
        - Datasets
  /v1/datasets/{id}:
    delete:
      operationId: delete-dataset
      parameters:
        - description: The dataset's id.
          in: path
          name: id
          required: true
          schema:
            description: The dataset's id.
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Delete a dataset that no unfinished job reads
      tags:
        - Datasets
    get:
      operationId: get-dataset
      parameters:
        - description: The dataset's id.
          in: path
          name: id
          required: true
          schema:
            description: The dataset's id.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dataset"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Describe a dataset
      tags:
        - Datasets
  /v1/datasets/{id}/figures:
    get:
      operationId: list-dataset-figures
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FigureList"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: List a dataset's figures
      tags:
        - Figures
  /v1/datasets/{id}/figures/{file}:
    get:
      operationId: get-dataset-figure
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: The figure's name, followed by .svg or .png.
          in: path
          name: file
          required: true
          schema:
            description: The figure's name, followed by .svg or .png.
            type: string
      responses:
        "200":
          content:
            image/png:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            image/svg+xml:
              schema:
                type: string
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Draw one of a dataset's figures
      tags:
        - Figures
  /v1/datasets/{id}/measures:
    get:
      operationId: get-measures
      parameters:
        - description: The dataset's id.
          in: path
          name: id
          required: true
          schema:
            description: The dataset's id.
            type: string
        - description: Either can be uploaded again.
          explode: false
          in: query
          name: format
          schema:
            default: json
            description: Either can be uploaded again.
            enum:
              - json
              - csv
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Document"
            text/csv:
              schema:
                type: string
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Download a dataset's measures
      tags:
        - Datasets
  /v1/jobs:
    get:
      operationId: list-jobs
      parameters:
        - description: The most items to return.
          explode: false
          in: query
          name: limit
          schema:
            default: 100
            description: The most items to return.
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next_cursor of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next_cursor of the page before.
            type: string
        - explode: false
          in: query
          name: status
          schema:
            enum:
              - queued
              - running
              - succeeded
              - failed
              - canceled
            type: string
        - explode: false
          in: query
          name: type
          schema:
            type: string
        - explode: false
          in: query
          name: dataset_id
          schema:
            format: uuid
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobList"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: List jobs
      tags:
        - Jobs
    post:
      operationId: submit-job
      parameters:
        - description: "Answer as soon as the job ends, or else after this long: at most 1h. A bare number is seconds."
          explode: false
          in: query
          name: wait
          schema:
            description: "Answer as soon as the job ends, or else after this long: at most 1h. A bare number is seconds."
            examples:
              - 30s
            type: string
        - description: Repeating a request with its key returns the first job, for as long as that is stored.
          in: header
          name: Idempotency-Key
          schema:
            description: Repeating a request with its key returns the first job, for as long as that is stored.
            maxLength: 255
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/JobRequest"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
          headers:
            Location:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Submit a job
      tags:
        - Jobs
  /v1/jobs/{id}:
    delete:
      operationId: delete-job
      parameters:
        - description: The job's id.
          in: path
          name: id
          required: true
          schema:
            description: The job's id.
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Delete a job and its result, stopping it if need be
      tags:
        - Jobs
    get:
      operationId: get-job
      parameters:
        - description: The job's id.
          in: path
          name: id
          required: true
          schema:
            description: The job's id.
            type: string
        - description: "Answer as soon as the job ends, or else after this long: at most 1h. A bare number is seconds."
          explode: false
          in: query
          name: wait
          schema:
            description: "Answer as soon as the job ends, or else after this long: at most 1h. A bare number is seconds."
            examples:
              - 30s
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Get a job, or wait for it to end
      tags:
        - Jobs
  /v1/jobs/{id}/cancel:
    post:
      operationId: cancel-job
      parameters:
        - description: The job's id.
          in: path
          name: id
          required: true
          schema:
            description: The job's id.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Cancel a job
      tags:
        - Jobs
  /v1/jobs/{id}/events:
    get:
      description: "The data of each event is the Job: as it is now, then whenever it changes. The stream closes once the job has ended."
      operationId: watch-job
      parameters:
        - description: The job's id.
          in: path
          name: id
          required: true
          schema:
            description: The job's id.
            type: string
      responses:
        "200":
          content:
            text/event-stream:
              schema:
                type: string
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Follow a job as server-sent events
      tags:
        - Jobs
  /v1/jobs/{id}/figures:
    get:
      operationId: list-job-figures
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FigureList"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: List a job's figures
      tags:
        - Figures
  /v1/jobs/{id}/figures/{file}:
    get:
      operationId: get-job-figure
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: The figure's name, followed by .svg or .png.
          in: path
          name: file
          required: true
          schema:
            description: The figure's name, followed by .svg or .png.
            type: string
      responses:
        "200":
          content:
            image/png:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            image/svg+xml:
              schema:
                type: string
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Draw one of a job's figures
      tags:
        - Figures
  /v1/jobs/{id}/result:
    get:
      operationId: get-result
      parameters:
        - description: The job's id.
          in: path
          name: id
          required: true
          schema:
            description: The job's id.
            type: string
        - explode: false
          in: query
          name: format
          schema:
            default: json
            enum:
              - json
              - csv
              - npz
            type: string
        - description: "With format=csv, the table to send. Default: the main one."
          explode: false
          in: query
          name: table
          schema:
            description: "With format=csv, the table to send. Default: the main one."
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobResult"
            application/octet-stream:
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
            text/csv:
              schema:
                type: string
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: Download a job's result
      tags:
        - Results
  /v1/jobs/{id}/tables:
    get:
      operationId: list-tables
      parameters:
        - description: The job's id.
          in: path
          name: id
          required: true
          schema:
            description: The job's id.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TableList"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: A problem, whose detail names the cause, the place and the way out.
      summary: List a result's tables and arrays
      tags:
        - Results
security:
  - token: []
  - {}
