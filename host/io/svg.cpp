#include "io/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/output_file.hpp"

namespace ranvier::svg {
namespace {

constexpr double kLetterWidth = 0.6;  // of the font's size

// The length of the UTF-8 sequence that begins the text, or 0 if that is not a character which XML allows.
std::size_t characterLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' ? 1 : 0;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  std::uint32_t code = lead & 0x7FU >> length;
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3F);
  }
  if (length == 3) return code >= 0x800 && code < 0xFFFE && code >> 11 != 0x1B ? 3 : 0;
  return length == 2 || (code >= 0x10000 && code <= 0x10FFFF) ? length : 0;
}

std::string_view takeCharacter(std::string_view& text) {
  const std::size_t length = characterLength(text);
  const bool blank = text[0] == '\t' || text[0] == '\n' || text[0] == '\r';
  const std::string_view character = length > 0 ? text.substr(0, length) : blank ? " " : "\xEF\xBF\xBD";
  text.remove_prefix(std::max<std::size_t>(length, 1));
  return character;
}

// To a hundredth of a pixel.
double rounded(double length) { return std::round(length * 100) / 100 + 0.0; }

std::string pair(Point point) { return fmt::format("{},{}", rounded(point.x), rounded(point.y)); }

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view next = takeCharacter(text);
    result += next == "&" ? "&amp;" : next == "<" ? "&lt;" : next == ">" ? "&gt;" : next == "\"" ? "&quot;" : next;
  }
  return result;
}

std::string_view colour(std::size_t index) {
  static constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                       "#56b4e9", "#332288", "#999933", "#882255", "#555555"};
  return kColours[index % kColours.size()];
}

double textWidth(std::string_view text, double size) {
  double width = 0;
  while (!text.empty()) width += size * (takeCharacter(text).size() > 2 ? 1 : kLetterWidth);
  return width;
}

std::string shortened(std::string_view text, double size, double width) {
  if (textWidth(text, size) <= width) return std::string(text);
  std::string result;
  for (double used = size; !text.empty();) {
    const std::string_view next = takeCharacter(text);
    used += textWidth(next, size);
    if (used > width) break;
    result += next;
  }
  return result + "…";
}

void Picture::shape(std::string_view opening, const Style& style) {
  body_ += fmt::format(R"(<{} fill="{}")", opening, escaped(style.fill));
  if (style.stroke != "none") {
    body_ += fmt::format(R"( stroke="{}" stroke-width="{}")", escaped(style.stroke), rounded(style.width));
  }
  if (style.opacity < 1) body_ += fmt::format(R"( opacity="{}")", rounded(style.opacity));
  if (style.dashed) body_ += R"( stroke-dasharray="5 4")";
  body_ += "/>\n";
}

void Picture::path(std::string_view commands, const Style& style) {
  shape(fmt::format(R"(path d="{}")", escaped(commands)), style);
}

void Picture::line(Point from, Point to, const Style& style) { polyline(std::array{from, to}, style); }

void Picture::rectangle(Box box, const Style& style, double cornerRadius) {
  shape(fmt::format(R"(rect x="{}" y="{}" width="{}" height="{}" rx="{}")", rounded(box.left), rounded(box.top),
                    rounded(box.width), rounded(box.height), rounded(cornerRadius)),
        style);
}

void Picture::circle(Point centre, double radius, const Style& style) {
  shape(fmt::format(R"(circle cx="{}" cy="{}" r="{}")", rounded(centre.x), rounded(centre.y), rounded(radius)), style);
}

void Picture::polyline(std::span<const Point> points, const Style& style) {
  std::string commands;
  for (const Point& point : points) commands += (commands.empty() ? "M" : " L") + pair(point);
  if (!points.empty()) path(commands, style);
}

void Picture::curve(Point from, Point control, Point to, const Style& style) {
  path(fmt::format("M{} Q{} {}", pair(from), pair(control), pair(to)), style);
}

void Picture::curve(Point from, Point firstControl, Point secondControl, Point to, const Style& style) {
  path(fmt::format("M{} C{} {} {}", pair(from), pair(firstControl), pair(secondControl), pair(to)), style);
}

void Picture::arrowhead(Point from, Point tip, double length, std::string_view fill) {
  const double angle = std::atan2(tip.y - from.y, tip.x - from.x);
  const auto corner = [&](double turn) {
    return pair({tip.x - length * std::cos(angle + turn), tip.y - length * std::sin(angle + turn)});
  };
  path(fmt::format("M{} L{} L{} Z", pair(tip), corner(0.4), corner(-0.4)), {.fill = fill});
}

void Picture::text(Point at, std::string_view text, const Font& font) {
  constexpr std::array kAnchors{"start", "middle", "end"};
  // Not every viewer knows dominant-baseline, so the baseline is moved here.
  body_ += fmt::format(R"(<text x="{}" y="{}" font-size="{}" text-anchor="{}" fill="{}")", rounded(at.x),
                       rounded(at.y + 0.35 * font.size), rounded(font.size), kAnchors[static_cast<int>(font.anchor)],
                       escaped(font.colour));
  if (font.bold) body_ += R"( font-weight="bold")";
  if (font.upward) body_ += fmt::format(R"svg( transform="rotate(-90,{})")svg", pair(at));
  body_ += fmt::format(">{}</text>\n", escaped(text));
}

std::string Picture::document() const {
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                     R"(font-family="sans-serif" stroke-linejoin="round">)"
                     "\n"
                     R"(<rect width="{0}" height="{1}" fill="white"/>)"
                     "\n{2}</svg>\n",
                     rounded(width_), rounded(height_), body_);
}

void Picture::save(const std::filesystem::path& file) const {
  OutputFile output(file);
  output.write(document());
  output.close();
}

}  // namespace ranvier::svg
