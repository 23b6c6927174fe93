import type { Channel } from '../../drilling/channels.js';

/**
 * What vendors call each channel, best first. Case, spaces and punctuation do not count, nor do words such as
 * "average" and "surface". A name must match whole, which is what keeps Flow Out, Bit RPM and DWOB out.
 *
 * A name marked `?` has other meanings too, and counts only with a unit of the right quantity beside it.
 * A name marked `/` is a drilling time, the inverse of ROP.
 */
export const CHANNEL_NAMES: Record<Channel, string> = {
  time: `time, date time, timestamp, date, time date, date and time, yyyy/mm/dd, dd/mm/yyyy, mm/dd/yyyy, hh:mm:ss,
    yyyy/mm/dd hh:mm:ss, rig time, local time, time local, time utc, utc time, utc, date time utc, dtim, recording date,
    time of day, epoch, elapsed time, etim, 时间, 日期时间, 日期, 采集时间, 记录时间`,
  hole_depth: `hole depth, measured depth, dmea, deptmeas, depth hole, hole measured depth, measured depth of hole,
    tot dpt md, hdep, hdth, mdepth, md, well depth, total depth, depth, dept, 井深, 标准井深, 测量井深, 测深, 深度`,
  bit_depth: `bit depth, dbtm, deptbitm, bdep, bitdep, depth bit, bit measured depth, bit position, bit pos,
    钻头深度, 钻头位置, 钻头井深`,
  block_position: `block position, block height, block pos, block ht, bpos, blkpos, blockcomp, hook height, ?bht,
    大钩位置, 大钩高度`,
  tvd: `tvd, hole depth tvd, depth hole tvd, hole tvd, true vertical depth, total vertical depth, vertical depth,
    depth tvd, dver, deptvert, vdepth, interpolated tvd, extrapolated hole tvd, 垂深, 垂直井深`,
  bit_footage: `bit footage, bit drill distance, bit dist, bit distance, btddist, bddi, 钻头进尺`,
  rop: `rop, rate of penetration, ropa, on bottom rop, ?obr, rop depth/hour, penetration rate, drill rate, drilling rate,
    rop inst, rop instantaneous, instantaneous rop, ropi, fast rop, 机械钻速, 钻速,
    /钻时, /inverse rop, /rop inverse, /time of penetration, /?drilling time, /?drill time, /?top,
    rop5, rate of penetration 5ft`,
  wob: `wob, weight on bit, woba, swob, bit weight, weight on bit driller, cwob, 钻压, wobx`,
  hookload: `hookload, hkla, hkld, weight on hook, ?hl, total hookload, thkd, 悬重, 大钩负荷, 大钩载荷, 钩载,
    hklx, hookload max`,
  rpm: `rpm, rotary speed, rotary rpm, rpma, top drive rpm, top drive speed, top drv speed, td speed, td rpm,
    rotary table speed, table rpm, ?rotary, 转速, 转盘转速, 转盘转数, 顶驱转速`,
  torque: `torque, top drive torque, top drv torque, td torque, tqa, torqa, stor, convertible torque, rotary torque,
    torque abs, tq, ?tor, trq, tq on btm, 扭矩, 顶驱扭矩, 转盘扭矩, tqx, torqx`,
  flow_in: `flow in, mud flow in, flow in rate, flow rate in, mfia, tflo, total pump output, pump output, ?tpo,
    flow pumps, flow in pum, pump flow, flow rate, mud flow rate, ?pump rate, gpm, 入口流量, 排量, 入口排量, 泵排量`,
  gamma: `gamma, gamma ray, gr, gam, mg1c, mg1, gamma ray api bh corrected, grcx, grax, dgrc, grm1, gr arc,
    自然伽马, 自然伽玛, 伽马`,
  spp: `spp, standpipe pressure, sppa, standpipe press, stp prs 1, pump pressure, pump press, pump p, pump,
    立压, 立管压力, 泵压`,
  diff_pressure: `diff pressure, differential pressure, diff press, diff pres, difp, 压差`,
  mud_density: `mud density, mud density in, mud weight in, mud weight, mdia, mwti, mwin, dens mud in, density in,
    mud wt, mud wt in, mud d, ?mw, ?imwt, ?mden, 入口密度, 钻井液密度, 泥浆密度`,
  ecd: `ecd, equivalent circulating density, ecd bit, ecd at bit, ecdb, ecdt, ecdtd, pwd ecd, ecd mw in,
    钻头ecd, pwd测量ecd, 当量循环密度, 循环当量密度`,
  temp_in: `temp in, temperature in, mud temperature in, mud temp in, temp mud in, mtia, mtin, temp in manifold,
    入口温度`,
  temp_out: `temp out, temperature out, mud temperature out, mud temp out, temp mud out, mtoa, mtout, temp out flow,
    出口温度`,
  bit_size: `bit size, bit diameter, bdia, btdiam, ?bs, ?hole size, ?hole diameter, ?diameter, 钻头尺寸, 钻头直径`,
  nozzle_area: `nozzle area, total flow area, tfa, 喷嘴面积`,
  formation: `formation, formation name, 层位, 地层, lithology, lith, 岩性`,
  bit_type: `bit type, 钻头类型, 钻头型号`,
};

/** The extra columns of a file of finished depth rows, as `convert --by depth` writes them. */
export const ROW_COLUMNS = {
  run: '',
  last_rop: 'm/h',
  slide_share: '',
  connection_time: 's',
} as const;
export type RowColumn = keyof typeof ROW_COLUMNS;
