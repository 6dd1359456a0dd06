#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "ascendc_api/scalar_math.h"

namespace AscendC {

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};

template <class A, class B>
inline constexpr bool IsSameTypeV = std::is_same_v<A, B>;

template <bool condition, class IfTrue, class IfFalse>
struct Conditional : std::conditional<condition, IfTrue, IfFalse> {};

template <class T, class... Choices>
constexpr bool SupportType() {
  return (std::is_same_v<T, Choices> || ...);
}

namespace Std {

using ::abs, ::max, ::min, ::sqrt;
using std::add_const, std::add_const_t, std::add_pointer, std::add_pointer_t;
using std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t;
using std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::decay, std::decay_t, std::declval, std::forward, std::move, std::swap;
using std::forward_as_tuple, std::index_sequence_for, std::make_integer_sequence;
using std::get, std::make_tuple, std::tie, std::tuple, std::tuple_element, std::tuple_size;
using std::index_sequence, std::integer_sequence, std::make_index_sequence;
using std::is_array, std::is_array_v, std::is_const, std::is_const_v;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v;
using std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v;
using std::is_reference, std::is_reference_v, std::is_same, std::is_same_v;
using std::is_void, std::is_void_v, std::tuple_size_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_cvref, std::remove_cvref_t, std::remove_pointer, std::remove_pointer_t;
using std::remove_reference, std::remove_reference_t;
using std::remove_volatile, std::remove_volatile_t;

template <class A, class B>
using IsSame = IsSameType<A, B>;

template <class T>
inline constexpr bool is_floating_point_v = hostcore::is_float(hostcore::dtype_of<T>);
template <class T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <class T>
struct is_tuple : false_type {};
template <class... Members>
struct is_tuple<tuple<Members...>> : true_type {};
template <class T>
inline constexpr bool is_tuple_v = is_tuple<T>::value;

template <class T, class... Choices>
inline constexpr bool is_one_of_v = SupportType<T, Choices...>();

}  // namespace Std
}  // namespace AscendC
