#include "lua_support.hpp"
#include "plots.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace clcoll::explore {
namespace {

/// The array at `at`, or one of the list there, which `lists` then keeps.
const Array* data_at(lua_State* lua, int at, std::deque<Array>& lists) {
    if (const Array* array = object_if<Array>(lua, at)) return array;
    if (!lua_istable(lua, at))
        throw std::runtime_error(std::string("plot takes arrays and lists of numbers, not a ") +
                                 luaL_typename(lua, at));
    return &lists.emplace_back(array_from_list(lua, lua_absindex(lua, at), ElementType::named("double")));
}

/// Calls `use(name)` with each of a table's values on top of the stack.
void for_each_named(lua_State* lua, int at, const auto& use) {
    for (lua_pushnil(lua); lua_next(lua, at) != 0; lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING) throw std::runtime_error("expected names, as in {before = a, after = b}");
        use(std::string(lua_tostring(lua, -2)));
    }
}

bool is_empty_table(lua_State* lua, int at) {
    if (!lua_istable(lua, at)) return false;
    const int table = lua_absindex(lua, at);
    lua_pushnil(lua);
    if (lua_next(lua, table) == 0) return true;
    lua_pop(lua, 2);
    return false;
}

int plot_data(lua_State* lua) {
    Plot plot;
    plot.title = luaL_checkstring(lua, 1);
    std::deque<Array> lists;
    lua_settop(lua, 3);
    // A list that a script collects, such as of wrong results, may well be empty.
    std::set<std::string> notes;
    const auto add_top = [&](const std::string& name) {
        if (is_empty_table(lua, -1))
            notes.insert("'" + name + "' has no numbers.");
        else
            plot.series.push_back({name, data_at(lua, -1, lists)});
    };
    if (lua_istable(lua, 2) && !is_empty_table(lua, 2) && lua_rawgeti(lua, 2, 1) != LUA_TNUMBER) {
        for_each_named(lua, 2, add_top);
    } else {
        lua_pushvalue(lua, 2);
        add_top(plot.title);
    }
    // Lua's order differs from run to run.
    std::ranges::sort(plot.series, {}, &Plot::Series::name);

    if (!lua_isnil(lua, 3) && !plot.series.empty()) {
        luaL_checktype(lua, 3, LUA_TTABLE);
        for_each_named(lua, 3, [&](const std::string& name) {
            if (name == "x")
                plot.x = data_at(lua, -1, lists);
            else if ((name == "x_label" || name == "y_label") && lua_isstring(lua, -1) != 0)
                (name == "x_label" ? plot.x_label : plot.y_label) = lua_tostring(lua, -1);
            else
                throw std::runtime_error("plot's options are x and the texts x_label and y_label, not this '" + name +
                                         "'");
        });
    }
    Json section = plot.series.empty() ? Json{{"kind", "text"}, {"title", plot.title}} : plot_section(plot);
    for (const std::string& note : notes) section["notes"].push_back(note);
    write_record(script_of(lua).settings, "section", {{"section", std::move(section)}});
    return 0;
}

} // namespace

void define_plot(lua_State* lua) { lua_register(lua, "plot", guarded<plot_data>); }

} // namespace clcoll::explore
