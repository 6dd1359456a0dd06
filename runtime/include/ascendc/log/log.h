#pragma once

// The logging and checking macros of operator libraries. Errors and warnings go to standard error;
// the other levels do too when HOSTCORE_OP_LOG is set. A macro that a project has defined stays.

#include "graph/types.h"
#include "log/print.h"

#define HOSTCORE_CHECK(failed, report, action) \
  do {                                         \
    if (failed) {                              \
      report;                                  \
      action;                                  \
    }                                          \
  } while (false);
#define HOSTCORE_CHECK_NULL(pointer, result) \
  HOSTCORE_CHECK((pointer) == nullptr, HOSTCORE_LOG("error", "%s is null", #pointer), return result)

#ifndef OP_LOGD
#define OP_LOGD(op, ...) HOSTCORE_LOG("debug", __VA_ARGS__)
#endif
#ifndef OP_LOGI
#define OP_LOGI(op, ...) HOSTCORE_LOG("info", __VA_ARGS__)
#endif
#ifndef OP_LOGW
#define OP_LOGW(op, ...) HOSTCORE_LOG("warning", __VA_ARGS__)
#endif
#ifndef OP_LOGE
#define OP_LOGE(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef OPS_LOG_D
#define OPS_LOG_D(op, ...) HOSTCORE_LOG("debug", __VA_ARGS__)
#endif
#ifndef OPS_LOG_I
#define OPS_LOG_I(op, ...) HOSTCORE_LOG("info", __VA_ARGS__)
#endif
#ifndef OPS_LOG_W
#define OPS_LOG_W(op, ...) HOSTCORE_LOG("warning", __VA_ARGS__)
#endif
#ifndef OPS_LOG_E
#define OPS_LOG_E(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITHOUT_REPORT
#define OP_LOGE_WITHOUT_REPORT(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef OPS_LOG_E_WITHOUT_REPORT
#define OPS_LOG_E_WITHOUT_REPORT(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef OPS_REPORT_VECTOR_INNER_ERR
#define OPS_REPORT_VECTOR_INNER_ERR(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef OPS_REPORT_CUBE_INNER_ERR
#define OPS_REPORT_CUBE_INNER_ERR(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef VECTOR_INNER_ERR_REPORT_TILIING
#define VECTOR_INNER_ERR_REPORT_TILIING(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef VECTOR_INFER_SHAPE_INNER_ERR_REPORT
#define VECTOR_INFER_SHAPE_INNER_ERR_REPORT(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef CUBE_INNER_ERR_REPORT
#define CUBE_INNER_ERR_REPORT(op, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef OP_CHECK_IF
#define OP_CHECK_IF(failed, report, action) HOSTCORE_CHECK(failed, report, action)
#endif
#ifndef OP_CHECK
#define OP_CHECK(failed, report, action) HOSTCORE_CHECK(failed, report, action)
#endif
#ifndef OP_TILING_CHECK
#define OP_TILING_CHECK(failed, report, action) HOSTCORE_CHECK(failed, report, action)
#endif
#ifndef OPS_CHECK
#define OPS_CHECK(failed, report, action) HOSTCORE_CHECK(failed, report, action)
#endif
#ifndef OPS_ERR_IF
#define OPS_ERR_IF(failed, report, action) HOSTCORE_CHECK(failed, report, action)
#endif
#ifndef OP_LOGE_IF
#define OP_LOGE_IF(failed, result, op, ...) \
  HOSTCORE_CHECK(failed, HOSTCORE_LOG("error", __VA_ARGS__), return result)
#endif
#ifndef OPS_LOG_E_IF
#define OPS_LOG_E_IF(failed, op, action, ...) \
  HOSTCORE_CHECK(failed, HOSTCORE_LOG("error", __VA_ARGS__), action)
#endif
#ifndef OPS_LOG_E_IF_NULL
#define OPS_LOG_E_IF_NULL(op, pointer, action) \
  HOSTCORE_CHECK((pointer) == nullptr, HOSTCORE_LOG("error", "%s is null", #pointer), action)
#endif
#ifndef OP_CHECK_NULL_WITH_CONTEXT
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  HOSTCORE_CHECK_NULL(pointer, ::ge::GRAPH_FAILED)
#endif
#ifndef OPS_CHECK_NULL_WITH_CONTEXT
#define OPS_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  HOSTCORE_CHECK_NULL(pointer, ::ge::GRAPH_FAILED)
#endif
#ifndef OPS_CHECK_NULL_WITH_CONTEXT_RET
#define OPS_CHECK_NULL_WITH_CONTEXT_RET(context, pointer, result) \
  HOSTCORE_CHECK_NULL(pointer, result)
#endif
#ifndef REPORT_INNER_ERROR
#define REPORT_INNER_ERROR(code, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef REPORT_CALL_ERROR
#define REPORT_CALL_ERROR(code, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef REPORT_INNER_ERR_MSG
#define REPORT_INNER_ERR_MSG(code, ...) HOSTCORE_LOG("error", __VA_ARGS__)
#endif
#ifndef OP_EVENT
#define OP_EVENT(op, ...) HOSTCORE_LOG("info", __VA_ARGS__)
#endif
#ifndef OPS_LOG_EVENT
#define OPS_LOG_EVENT(op, ...) HOSTCORE_LOG("info", __VA_ARGS__)
#endif
#ifndef OPS_LOG_D_FULL
#define OPS_LOG_D_FULL(op, ...) HOSTCORE_LOG("debug", __VA_ARGS__)
#endif
#ifndef OP_LOGD_FULL
#define OP_LOGD_FULL(op, ...) HOSTCORE_LOG("debug", __VA_ARGS__)
#endif
