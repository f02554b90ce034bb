#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "evolve/files/transducer_files.hpp"
#include "transducer/reading.hpp"

namespace ranvier {
namespace {

using namespace svg;
using namespace recognisers;

constexpr std::string_view kExciting = "#d55e00";
constexpr std::string_view kInhibiting = "#0072b2";
constexpr std::string_view kPaper = "#ffffff";
constexpr std::string_view kAccepting = "#fbe3cf";
constexpr Font kNote{.size = 11, .anchor = Anchor::kMiddle, .colour = kGrey};

Point between(Point a, Point b, double share) { return {a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)}; }
Point towards(Point from, Point to, double distance) {
  return between(from, to, distance / std::hypot(to.x - from.x, to.y - from.y));
}
Point around(Point centre, double radius, double angle) {
  return {centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)};
}

// An arrow between two circles, which bulges to its left. Returns the point at `share` of its way.
Point drawArrow(Picture& picture, Point from, Point to, double radius, double bulge, const Style& style,
                double share = 0.5) {
  const Point control =
      around(between(from, to, 0.5), 2 * bulge, std::atan2(to.y - from.y, to.x - from.x) - std::numbers::pi / 2);
  const double head = 7 + 1.5 * style.width;
  const Point begin = towards(from, control, radius);
  const Point end = towards(to, control, radius + 0.8 * head);
  picture.curve(begin, control, end, style);
  picture.arrowhead(control, towards(to, control, radius), head, style.stroke);
  return between(between(begin, control, share), between(control, end, share), share);
}

// Returns a point just beyond the loop.
Point drawLoop(Picture& picture, Point centre, double radius, double angle, const Style& style) {
  const double head = 7 + 1.5 * style.width;
  const double half = 11 / radius;
  const Point back = around(centre, radius + 48, angle + half);
  picture.curve(around(centre, radius, angle - half), around(centre, radius + 48, angle - half), back,
                around(centre, radius + 0.8 * head, angle + half), style);
  picture.arrowhead(back, around(centre, radius, angle + half), head, style.stroke);
  return around(centre, radius + 48, angle);
}

void drawLabel(Picture& picture, Point at, const std::string& text, Font font) {
  const double width = textWidth(text, font.size);
  picture.rectangle({at.x - width / 2, at.y - 0.6 * font.size, width, 1.2 * font.size},
                    {.fill = kPaper, .opacity = 0.9}, 3);
  picture.text(at, text, font);
}

// A long word is known by its end.
std::string shortName(const std::string& name) {
  constexpr std::size_t kLongest = 8;
  return name.size() <= kLongest ? name : "h…" + name.substr(name.size() - (kLongest - 3));
}

}  // namespace

// The states stand in a row, with the ways forward above it and those back below.
Picture drawStates(const Transducer& transducer) {
  constexpr double kRadius = 42;
  constexpr double kSpacing = 170;
  const auto bulgeOver = [](double states) { return 30 + 34 * std::pow(states - 1, 1.2) / std::pow(states, 0.3); };
  std::array<double, 2> room{kRadius + 70, kRadius + 20};  // above and below
  for (u32 i = 0; i < transducer.states.size(); ++i) {
    for (const u32 next : transducer.states[i].next) {
      if (next != i) room[next < i] = std::max(room[next < i], bulgeOver(std::fabs(1.0 * next - i)) + 45);
    }
  }
  const auto place = [&](u32 state) { return Point{90 + kSpacing * state, room[0]}; };
  Picture picture(place(static_cast<u32>(transducer.states.size()) - 1).x + 70, room[0] + room[1]);
  const Style arrow{.stroke = kInk, .width = 1.2};
  drawArrow(picture, {-25, room[0]}, place(0), kRadius, 0, arrow);

  std::vector<std::pair<Point, std::string>> labels;
  for (u32 i = 0; i < transducer.states.size(); ++i) {
    const Transducer::State& state = transducer.states[i];
    for (const auto& [next, letters] : lettersByTarget(transducer, state)) {
      const double bulge = next == i + 1 || next == i ? 0 : bulgeOver(std::fabs(1.0 * next - i));
      labels.emplace_back(next == i ? drawLoop(picture, place(i), kRadius, -std::numbers::pi / 2, arrow)
                                    : drawArrow(picture, place(i), place(next), kRadius, bulge, arrow),
                          shortened(letters, 13, kSpacing / 2));
    }
    picture.circle(place(i), kRadius, {.stroke = kInk, .fill = state.spiking ? kAccepting : kPaper, .width = 1.5});
    if (state.spiking) picture.circle(place(i), kRadius - 4, {.stroke = kInk});
    picture.text({place(i).x, place(i).y - 8}, shortName(state.name),
                 {.size = 13, .anchor = Anchor::kMiddle, .bold = true});
    Font small = kNote;
    if (textWidth(state.markText(), small.size) > 2 * kRadius) small.size = 8;
    picture.text({place(i).x, place(i).y + 10}, shortened(state.markText(), small.size, 2 * kRadius), small);
  }
  for (const auto& [at, text] : labels) drawLabel(picture, at, text, {.size = 13, .anchor = Anchor::kMiddle});
  return picture;
}

// Everything stands on one circle, with the letters on the left and the output on the right, so that no arrow runs
// through a neuron.
Picture drawNetwork(const Recogniser& recogniser, const std::string& alphabet) {
  constexpr double kRadius = 24;
  constexpr std::size_t kMostLabelled = 30;
  std::vector<std::string> inner;
  std::ranges::remove_copy(recogniser.neurons, std::back_inserter(inner), recogniser.output);
  const auto upper = inner.begin() + (std::ssize(inner) + 1) / 2;
  std::vector<std::string> ring;
  for (const char letter : alphabet) ring.emplace(ring.begin(), 1, letter);
  ring.insert(ring.end(), inner.begin(), upper);
  ring.push_back(recogniser.output);
  ring.insert(ring.end(), upper, inner.end());

  const double turn = 2 * std::numbers::pi / static_cast<double>(ring.size());
  const double span = std::max(230.0, 2.6 * kRadius / turn);
  const Point centre{span + 110, span + 100};
  std::map<std::string, double> angles;
  for (const std::string& name : ring) {
    angles.emplace(name, std::numbers::pi + turn * (static_cast<double>(angles.size()) -
                                                    static_cast<double>(alphabet.size() - 1) / 2));
  }
  Picture picture(2 * centre.x, 2 * centre.y + 20);

  const bool labelled = recogniser.connections.size() <= kMostLabelled;
  std::map<std::pair<std::string, std::string>, int> repeats;
  std::vector<std::tuple<Point, std::string, Font>> labels;
  for (const auto& [from, to, weight, delay] : recogniser.connections) {
    const Style style{.stroke = weight > 0 ? kExciting : kInhibiting,
                      .width = (0.6 + std::min(std::fabs(weight), 150.0) / 45) * (labelled ? 1 : 0.4)};
    const int earlier = repeats[{from, to}]++;
    const Point source = around(centre, span, angles[from]);
    const Point at = from == to ? drawLoop(picture, source, kRadius, angles[from] + earlier, style)
                                : drawArrow(picture, source, around(centre, span, angles[to]), kRadius,
                                            10 + 18 * earlier, style, 0.3);
    const std::string text =
        fmt::format("{:.0f}{}", weight, delay == recogniser.conditions.dt ? "" : fmt::format(", {} ms", delay));
    if (labelled) labels.emplace_back(at, text, Font{.size = 11, .anchor = Anchor::kMiddle, .colour = style.stroke});
  }
  for (const auto& [at, text, font] : labels) drawLabel(picture, at, text, font);
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point at = around(centre, span, angles[ring[i]]);
    const std::string_view fill = i < alphabet.size() ? kFaint : ring[i] == recogniser.output ? kAccepting : kPaper;
    picture.circle(at, kRadius, {.stroke = kInk, .fill = fill, .width = 1.5});
    const double size = ring[i].size() <= 4 ? 13 : 8;
    picture.text(at, shortened(ring[i], size, 2 * kRadius), {.size = size, .anchor = Anchor::kMiddle, .bold = true});
  }
  picture.text({centre.x, 2 * centre.y + 4}, "Orange excites and blue inhibits; weights are in nS.", kNote);
  return picture;
}

Picture drawRaster(const Recogniser& recogniser, const Transducer& transducer, std::uint64_t seed) {
  constexpr double kWindowWidth = 62;
  constexpr double kLeft = 110;
  constexpr double kTop = 34;
  const Problem problem(recogniser.pattern, recogniser.conditions);

  // After letters that are not drawn: a match, one that lacks its first letter, one that repeats its last but one, and
  // a match again.
  const Word& match = problem.shortestMatch();
  Word word = leadIn(problem.ideal(), kernels::evolve::kUnscoredLetters + 1, seed);
  const std::size_t leading = word.size();
  const auto add = [&](std::ptrdiff_t from, std::ptrdiff_t to) {
    word.insert(word.end(), match.begin() + from, match.begin() + to);
  };
  const std::ptrdiff_t length = std::ssize(match);
  add(0, length);
  add(1, length);
  if (length > 1 && length <= 8) add(0, length - 1), add(length - 2, length), add(0, length);
  // A long word's picture would grow with the square of its length.
  constexpr std::size_t kMostWindows = 64;
  if (word.size() - leading > kMostWindows) word.resize(leading + match.size());
  const std::size_t first = word.size() - std::min(word.size() - leading, kMostWindows);
  const Hearing hearing =
      recognise(recogniser, toText(word, problem.alphabet()), seed, {.device = Device::kCpu, .threads = 1});

  const double begin = hearing.windows[first].begin;
  const double width = kWindowWidth * static_cast<double>(word.size() - first);
  const auto x = [&](double time) { return kLeft + width * (time - begin) / (hearing.windows.back().end - begin); };
  const double pitch = recogniser.neurons.size() > 20 ? 12 : 24;
  const auto y = [&](double row) { return kTop + pitch * (row + 0.5); };
  const double height = pitch * static_cast<double>(problem.letters() + recogniser.neurons.size());
  Picture picture(kLeft + width + 20, kTop + height + 52);

  u32 state = 0;
  for (std::size_t i = leading; i < first; ++i) state = transducer.states[state].next[word[i]];
  for (std::size_t i = first; i < word.size(); ++i) {
    const Hearing::Window& window = hearing.windows[i];
    state = transducer.states[state].next[word[i]];
    const Box box{x(window.begin), kTop, x(window.end) - x(window.begin), height};
    picture.rectangle(box, {.stroke = kFaint, .fill = transducer.states[state].spiking ? kAccepting : kPaper});
    const double middle = box.left + box.width / 2;
    picture.text({middle, kTop - 14}, std::string(1, window.letter),
                 {.size = 14, .anchor = Anchor::kMiddle, .bold = true});
    picture.text({middle, kTop + height + 14}, shortName(transducer.states[state].name),
                 {.size = 11, .anchor = Anchor::kMiddle});
    picture.text({box.left, kTop + height + 36}, fmt::format("{:g}", window.begin - begin), kNote);
  }
  const auto nameRow = [&](double at, const std::string& name) {
    picture.text({kLeft - 14, at}, shortened(name, 11, kLeft - 18), {.size = 11, .anchor = Anchor::kEnd});
  };
  for (u32 i = 0; i < problem.letters(); ++i) nameRow(y(i), problem.alphabet().substr(i, 1));
  for (u32 i = 0; i < recogniser.neurons.size(); ++i) nameRow(y(problem.letters() + i), recogniser.neurons[i]);
  nameRow(kTop + height + 14, "state");
  nameRow(kTop + height + 36, "ms");

  std::array<std::string, 3> strokes;  // of letters, interneurons and the output
  for (const Spike& spike : hearing.spikes) {
    if (spike.time < begin) continue;
    const u32 kind = spike.population == 0 ? 0 : recogniser.neurons[spike.neuron] == recogniser.output ? 2 : 1;
    strokes[kind] += fmt::format("M{:.1f} {:.1f}v{:.1f}", x(spike.time),
                                 y(spike.neuron + (kind > 0 ? problem.letters() : 0)) - 0.3 * pitch, 0.6 * pitch);
  }
  for (u32 kind = 0; kind < 3; ++kind) {
    picture.path(strokes[kind], {.stroke = std::array{kGrey, kInk, kExciting}[kind]});
  }
  return picture;
}

}  // namespace ranvier
