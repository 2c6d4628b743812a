// CGAL's Efficient RANSAC, as the peer of `gaussmap detect`.
//
//   ransac POINTS LABELS NEIGHBOURS EPSILON CLUSTER_EPSILON MIN_POINTS NORMAL_THRESHOLD
//
// POINTS holds bare x, y, z doubles. LABELS gets an int32 for each point. The kind of each shape is printed.

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Shape_detection/Efficient_RANSAC.h>
#include <CGAL/pca_estimate_normals.h>
#include <CGAL/property_map.h>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <tuple>
#include <vector>

namespace sd = CGAL::Shape_detection;
using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
// The detector reorders its input, so each point carries its place in the file.
using Record = std::tuple<Kernel::Point_3, Kernel::Vector_3, std::size_t>;
using Position = CGAL::Nth_of_tuple_property_map<0, Record>;
using Normal = CGAL::Nth_of_tuple_property_map<1, Record>;
using Traits = sd::Efficient_RANSAC_traits<Kernel, std::vector<Record>, Position, Normal>;
using Detector = sd::Efficient_RANSAC<Traits>;

static const char* kind(const Detector::Shape* shape) {
  if (dynamic_cast<const sd::Plane<Traits>*>(shape)) return "plane";
  if (dynamic_cast<const sd::Cylinder<Traits>*>(shape)) return "cylinder";
  if (dynamic_cast<const sd::Cone<Traits>*>(shape)) return "cone";
  return dynamic_cast<const sd::Sphere<Traits>*>(shape) ? "sphere" : "torus";
}

int main(int count, char** arguments) {
  if (count != 8) return 2;
  std::vector<Record> records;
  std::ifstream input(arguments[1], std::ios::binary);
  for (double at[3]; input.read(reinterpret_cast<char*>(at), sizeof at);) {
    records.emplace_back(Kernel::Point_3(at[0], at[1], at[2]), CGAL::NULL_VECTOR, records.size());
  }
  CGAL::pca_estimate_normals<CGAL::Parallel_tag>(records, std::stoi(arguments[3]),
                                                 CGAL::parameters::point_map(Position()).normal_map(Normal()));

  Detector::Parameters settings;
  settings.epsilon = std::stod(arguments[4]);
  settings.cluster_epsilon = std::stod(arguments[5]);
  settings.min_points = std::stoul(arguments[6]);
  settings.normal_threshold = std::stod(arguments[7]);
  CGAL::get_default_random() = CGAL::Random(0);
  Detector detector;
  detector.set_input(records);
  detector.add_shape_factory<sd::Plane<Traits>>();
  detector.add_shape_factory<sd::Cylinder<Traits>>();
  detector.add_shape_factory<sd::Cone<Traits>>();
  detector.add_shape_factory<sd::Sphere<Traits>>();
  detector.add_shape_factory<sd::Torus<Traits>>();
  detector.detect(settings);

  std::vector<std::int32_t> labels(records.size(), -1);
  std::int32_t id = 0;
  for (const auto& shape : detector.shapes()) {
    for (std::size_t member : shape->indices_of_assigned_points()) labels[std::get<2>(records[member])] = id;
    std::cout << kind(shape.get()) << '\n';
    ++id;
  }
  std::ofstream output(arguments[2], std::ios::binary);
  output.write(reinterpret_cast<const char*>(labels.data()), labels.size() * sizeof(std::int32_t));
  return output.flush() ? 0 : 1;
}
