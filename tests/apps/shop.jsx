import { useState } from "react"
import { createRoot } from "react-dom/client"

function Shop() {
  const [order, setOrder] = useState({ email: "", card: "", size: "S", gift: false, speed: "Standard" })
  const [picture, setPicture] = useState(null)
  const [choosing, setChoosing] = useState(false)
  const [receipt, setReceipt] = useState(null)
  const set = (key, value) => setOrder(before => ({ ...before, [key]: value }))

  async function pay(event) {
    event.preventDefault()
    if (!confirm("Pay 12 EUR?")) return
    const body = JSON.stringify({ ...order, picture: [picture.name, await picture.text()] })
    await fetch("/pay", { method: "POST", body })
    history.pushState(null, "", "/thanks")
    setReceipt(order.email)
  }

  if (receipt) return <h1>Thank you, {receipt}</h1>
  return (
    <form onSubmit={pay}>
      <h1>Checkout</h1>
      <label>Email <input type="email" value={order.email} onChange={e => set("email", e.target.value)} /></label>
      <input placeholder="Card number" value={order.card.replace(/(\d{4})(?=\d)/g, "$1 ")}
             onChange={e => set("card", e.target.value.replace(/\D/g, ""))} />
      <label>Size <select value={order.size} onChange={e => set("size", e.target.value)}>
        <option value="S">Small</option><option value="L">Large</option>
      </select></label>
      <div role="combobox" aria-label="Delivery" aria-expanded={choosing} onClick={() => setChoosing(true)}>{order.speed}</div>
      {choosing && <ul role="listbox">{["Standard", "Express"].map(speed =>
        <li key={speed} role="option" onClick={() => { set("speed", speed); setChoosing(false) }}>{speed}</li>)}</ul>}
      <label><input type="checkbox" checked={order.gift} onChange={e => set("gift", e.target.checked)} /> Gift wrap</label>
      <label>Picture <input type="file" onChange={e => setPicture(e.target.files[0])} /></label>
      <button disabled={!order.email || !picture}>Pay</button>
    </form>
  )
}

createRoot(document.querySelector("#shop")).render(<Shop />)
