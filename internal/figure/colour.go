package figure

import (
	"image/color"
	"slices"
	"sync"

	"gonum.org/v1/plot/palette/moreland"
)

// The colours of what belongs to no category.
var (
	Ink   = rgb(0x1a1a1a)
	Muted = rgb(0x8c8c8c)
)

// categories is Okabe and Ito's palette for colour-blind readers, with a dark violet for its pale yellow.
var categories = []color.NRGBA{
	rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x332288),
}

// Categories is the number of distinct styles that Category has.
const Categories = 14

// Category returns the style of category i. Shapes, and past seven also dashes,
// tell categories apart where colour does not.
func Category(i int) Style {
	i %= Categories
	return Style{Color: categories[i%len(categories)], Dashed: i >= len(categories), Shape: Shape(i % int(shapes))}
}

// Style says how a layer is drawn.
type Style struct {
	Color  color.NRGBA
	Width  float64 // of a line, in points; 0 is the usual width
	Dashed bool
	Shape  Shape // of a point
}

// Faded returns the style with the given opacity.
func (s Style) Faded(opacity float64) Style {
	s.Color.A = uint8(255 * opacity)
	return s
}

// Scale maps numbers to colours.
type Scale struct {
	Label    string
	Min, Max float64
	// Diverging runs from blue through grey at 0 to red. Otherwise the colours
	// are those of viridis, whose lightness rises evenly.
	Diverging bool
}

// At returns the colour of v.
func (s Scale) At(v float64) color.NRGBA { return s.ramp()[s.level(v)].(color.NRGBA) }

const rampLevels = 255

func (s Scale) level(v float64) uint8 {
	share := (v - s.Min) / (s.Max - s.Min)
	if s.Diverging {
		share = 0.5 + v/(2*max(-s.Min, s.Max))
	}
	switch {
	case s.Min == s.Max:
		return rampLevels / 2
	case share > 0:
		return uint8(min(share, 1)*(rampLevels-1) + 0.5)
	default:
		return 0
	}
}

func (s Scale) ramp() color.Palette {
	if s.Diverging {
		return divergingRamp()
	}
	return sequentialRamp()
}

var sequentialRamp = sync.OnceValue(func() color.Palette {
	viridis, err := moreland.NewLuminance([]color.Color{
		rgb(0x440154), rgb(0x472d7b), rgb(0x3b528b), rgb(0x2c728e), rgb(0x21918c),
		rgb(0x28ae80), rgb(0x5ec962), rgb(0xaddc30), rgb(0xfde725),
	})
	if err != nil {
		panic(err) // their lightness does rise
	}
	return opaque(viridis.Palette(rampLevels).Colors())
})

var divergingRamp = sync.OnceValue(func() color.Palette {
	return opaque(moreland.SmoothBlueRed().Palette(rampLevels).Colors())
})

func opaque(colours []color.Color) color.Palette {
	for i, c := range colours {
		colours[i] = color.NRGBAModel.Convert(c)
	}
	return slices.Clip(colours)
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}
