package intent

import (
	"math"
	"math/rand/v2"
	"slices"
)

// The settings of training, chosen by cross-validation.
const (
	epochs       = 20
	learningRate = 0.2
)

// perClass has a number for each of classes.
type perClass [len(classes)]float64

// sample is a folded text, and its index in classes.
type sample struct {
	text  string
	class int
}

// regression is a multinomial logistic regression over features: each has a weight for each class.
type regression map[string]*perClass

// fit trains by stochastic gradient descent. The same samples always give the same weights.
func fit(samples []sample) regression {
	r := regression{}
	weights := make([][]*perClass, len(samples))
	for i, s := range samples {
		for _, feature := range features(s.text) {
			if r[feature] == nil {
				r[feature] = new(perClass)
			}
			weights[i] = append(weights[i], r[feature])
		}
	}
	order := rand.New(rand.NewPCG(1, 1))
	for range epochs {
		for _, i := range order.Perm(len(samples)) {
			descend(weights[i], samples[i].class)
		}
	}
	return r
}

// descend moves the weights of one text's features a step towards its class.
func descend(weights []*perClass, class int) {
	gradient := probabilities(weights)
	gradient[class]--
	step := learningRate / math.Sqrt(float64(len(weights)))
	for _, w := range weights {
		for c := range w {
			w[c] -= step * gradient[c]
		}
	}
}

// predict returns the probability of each class for a folded text.
func (r regression) predict(text string) perClass {
	var weights []*perClass
	for _, feature := range features(text) {
		weights = append(weights, r[feature])
	}
	return probabilities(weights)
}

// probabilities is the softmax of the summed weights, scaled so that length alone gives no confidence. An unknown
// feature is nil, and counts only towards the length.
func probabilities(weights []*perClass) (p perClass) {
	for _, w := range weights {
		if w != nil {
			for c := range w {
				p[c] += w[c]
			}
		}
	}
	highest, scale, total := slices.Max(p[:]), math.Sqrt(float64(len(weights))), 0.0
	for c := range p {
		p[c] = math.Exp((p[c] - highest) / scale)
		total += p[c]
	}
	for c := range p {
		p[c] /= total
	}
	return p
}
