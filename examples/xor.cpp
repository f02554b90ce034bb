// One neuron for each class learns XOR, although every weight stays 1: only the delays change.
#include <fmt/format.h>

#include <ranvier/drn.hpp>

int main() {
  using namespace ranvier::drn;
  const Data data{.features = {"a", "b"},
                  .values = {0, 0, 0, 1, 1, 0, 1, 1},
                  .classes = {"same", "different"},
                  .labels = {0, 1, 1, 0}};
  const Classifier classifier = train(data, {.neurons = 1, .members = 1}).classifier;
  const Prediction prediction = predict(classifier, data);
  const std::vector<double> energy = energies(classifier.members[0], data);

  fmt::print("a  b  energy of same  energy of different  class\n");
  for (std::size_t row = 0; row < data.rows(); ++row) {
    fmt::print("{}  {}  {:14.1f}  {:19.1f}  {}\n", data.values[2 * row], data.values[2 * row + 1], energy[2 * row],
               energy[2 * row + 1], data.classes[prediction.classes[row]]);
  }
  return prediction.classes == data.labels ? 0 : 1;
}
